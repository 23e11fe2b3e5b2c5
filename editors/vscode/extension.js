// Starts `bacon lsp`, and passes between it and VS Code.
'use strict';

const vscode = require('vscode');
const { Connection } = require('./connection');
const from = require('./conversions');

const language = 'bacon';

const capabilities = {
  textDocument: {
    hover: { contentFormat: ['markdown'] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    signatureHelp: { signatureInformation: { parameterInformation: { labelOffsetSupport: true } } },
  },
  workspace: { inlayHint: { refreshSupport: true } },
};

const identify = document => ({ uri: document.uri.toString(), version: document.version });
const toPosition = ({ line, character }) => ({ line, character });
const toRange = ({ start, end }) => ({ start: toPosition(start), end: toPosition(end) });

function shareDocuments(server) {
  const tell = (method, document, more = {}) => {
    if (document.languageId !== language) return;
    server.notify(`textDocument/${method}`, { textDocument: identify(document), ...more });
  };
  const open = document => tell('didOpen', document, {
    textDocument: { ...identify(document), languageId: language, text: document.getText() },
  });
  const change = ({ document, contentChanges }) => {
    if (contentChanges.length === 0) return;
    tell('didChange', document, {
      contentChanges: contentChanges.map(({ range, text }) => ({ range: toRange(range), text })),
    });
  };
  vscode.workspace.textDocuments.forEach(open);
  return [
    vscode.workspace.onDidOpenTextDocument(open),
    vscode.workspace.onDidChangeTextDocument(change),
    vscode.workspace.onDidCloseTextDocument(document => tell('didClose', document)),
  ];
}

function showMessages(server) {
  const collection = vscode.languages.createDiagnosticCollection(language);
  server.on('textDocument/publishDiagnostics', ({ uri, diagnostics }) =>
    collection.set(vscode.Uri.parse(uri), diagnostics.map(from.diagnostic)));
  return collection;
}

function provideFeatures(server, offered) {
  const ask = async (method, document, more, cancellation, convert) => {
    const params = { textDocument: identify(document), ...more };
    const result = await server.request(`textDocument/${method}`, params, cancellation);
    return result && convert(result);
  };
  const atPosition = (method, convert) => (document, position, cancellation) =>
    ask(method, document, { position: toPosition(position) }, cancellation, convert);
  const inRange = (method, convert) => (document, range, cancellation) =>
    ask(method, document, { range: toRange(range) }, cancellation, list => list.map(convert));

  const hintsChanged = new vscode.EventEmitter();
  server.on('workspace/inlayHint/refresh', () => hintsChanged.fire());
  const { languages } = vscode;
  return [
    hintsChanged,
    languages.registerHoverProvider(language, { provideHover: atPosition('hover', from.hover) }),
    languages.registerDefinitionProvider(language, {
      provideDefinition: atPosition('definition', from.location),
    }),
    languages.registerCompletionItemProvider(language, {
      provideCompletionItems: atPosition('completion', ({ items }) => items.map(from.completion)),
    }, ...offered.completionProvider.triggerCharacters),
    languages.registerSignatureHelpProvider(language, {
      provideSignatureHelp: atPosition('signatureHelp', from.signatureHelp),
    }, ...offered.signatureHelpProvider.triggerCharacters),
    languages.registerDocumentSymbolProvider(language, {
      provideDocumentSymbols: (document, cancellation) =>
        ask('documentSymbol', document, {}, cancellation, list => list.map(from.symbol)),
    }),
    languages.registerCodeActionsProvider(language, {
      provideCodeActions: (document, range, _context, cancellation) =>
        inRange('codeAction', from.action)(document, range, cancellation),
    }, { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] }),
    languages.registerInlayHintsProvider(language, {
      provideInlayHints: inRange('inlayHint', from.hint),
      onDidChangeInlayHints: hintsChanged.event,
    }),
  ];
}

/** One run of the server, with all that VS Code has been given for it. */
class Session {
  #parts = [];

  async start(onFailure) {
    const settings = vscode.workspace.getConfiguration(language);
    const program = settings.get('path');
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
    const server = new Connection(program, ['lsp', ...settings.get('arguments')], folder?.fsPath);
    this.#parts.push(server);
    let complaint = '';
    server.on('log', text => { complaint ||= text.split('\n')[0]; });
    server.on('ended', cause => onFailure(`'${program} lsp' is not running: ${complaint || cause}.`));

    const greeting = await server.request('initialize', {
      processId: process.pid, rootUri: folder?.toString() ?? null, capabilities,
    });
    if (!greeting || this.#parts.length === 0) return;
    server.notify('initialized', {});
    this.#parts.push(
      showMessages(server), ...shareDocuments(server), ...provideFeatures(server, greeting.capabilities));
  }

  dispose() {
    for (const part of this.#parts.splice(0)) part.dispose();
  }
}

function activate(context) {
  let session;
  const restart = () => {
    session?.dispose();
    session = new Session();
    return session.start(offerHelp);
  };
  const offerHelp = async text => {
    session.dispose();
    const choice = await vscode.window.showErrorMessage(text, 'Restart', 'Settings');
    if (choice === 'Restart') restart();
    if (choice === 'Settings') vscode.commands.executeCommand('workbench.action.openSettings', 'bacon.path');
  };
  context.subscriptions.push(
    { dispose: () => session.dispose() },
    vscode.commands.registerCommand('bacon.restart', restart),
    vscode.workspace.onDidChangeConfiguration(event => event.affectsConfiguration(language) && restart()));
  return restart();
}

module.exports = { activate };

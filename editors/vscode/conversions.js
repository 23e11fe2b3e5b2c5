// From the protocol's values to VS Code's. Its kinds and severities count from 0, and not from 1.
'use strict';

const vscode = require('vscode');

const position = ({ line, character }) => new vscode.Position(line, character);
const range = ({ start, end }) => new vscode.Range(position(start), position(end));
const location = place => new vscode.Location(vscode.Uri.parse(place.uri), range(place.range));
const markdown = text => text && new vscode.MarkdownString(text.value);
const hover = found => new vscode.Hover(markdown(found.contents), range(found.range));

function diagnostic(found) {
  return Object.assign(new vscode.Diagnostic(range(found.range), found.message, found.severity - 1), {
    source: found.source,
    relatedInformation: found.relatedInformation?.map(
      note => new vscode.DiagnosticRelatedInformation(location(note.location), note.message)),
  });
}

function completion(found) {
  return Object.assign(new vscode.CompletionItem(found.label, found.kind - 1), {
    detail: found.detail,
    documentation: markdown(found.documentation),
    sortText: found.sortText,
    range: range(found.textEdit.range),
  });
}

function signatureHelp(found) {
  const signatures = found.signatures.map(each =>
    Object.assign(new vscode.SignatureInformation(each.label, markdown(each.documentation)), {
      parameters: each.parameters.map(({ label }) => new vscode.ParameterInformation(label)),
    }));
  return Object.assign(new vscode.SignatureHelp(), found, { signatures });
}

function symbol(found) {
  const made = new vscode.DocumentSymbol(
    found.name, found.detail, found.kind - 1, range(found.range), range(found.selectionRange));
  return Object.assign(made, { children: found.children.map(symbol) });
}

function action(found) {
  const edit = new vscode.WorkspaceEdit();
  for (const [uri, changes] of Object.entries(found.edit.changes)) {
    for (const change of changes) edit.replace(vscode.Uri.parse(uri), range(change.range), change.newText);
  }
  return Object.assign(new vscode.CodeAction(found.title, vscode.CodeActionKind.QuickFix), {
    edit,
    isPreferred: found.isPreferred,
    diagnostics: found.diagnostics.map(diagnostic),
  });
}

function hint(found) {
  return Object.assign(new vscode.InlayHint(position(found.position), found.label), {
    paddingLeft: found.paddingLeft,
  });
}

module.exports = { action, completion, diagnostic, hint, hover, location, signatureHelp, symbol };

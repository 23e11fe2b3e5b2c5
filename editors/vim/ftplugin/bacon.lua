-- Only Neovim reads this. One server serves all the buffers.
local command = vim.g.bacon_lsp or { 'bacon', 'lsp' }
if #command == 0 then return end

local server = { name = 'bacon', cmd = command, root_dir = vim.fn.getcwd() }
if vim.lsp.start then
  vim.lsp.start(server)
else -- Before Neovim 0.8.
  vim.g.bacon_client = vim.g.bacon_client or vim.lsp.start_client(server)
  vim.lsp.buf_attach_client(0, vim.g.bacon_client)
  vim.bo.omnifunc = 'v:lua.vim.lsp.omnifunc'
  vim.bo.tagfunc = 'v:lua.vim.lsp.tagfunc'
end
if vim.lsp.inlay_hint then vim.lsp.inlay_hint.enable(true, { bufnr = 0 }) end

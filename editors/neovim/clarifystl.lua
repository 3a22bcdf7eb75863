-- For Neovim 0.11 or later. Copy it to ~/.config/nvim/plugin/.
vim.filetype.add({ extension = { sdoc = 'strictdoc' } })

vim.lsp.config('clarifystl', {
  cmd = { 'clarifystl', 'serve' },
  filetypes = { 'markdown', 'rst', 'text', 'csv', 'tsv', 'strictdoc' },
  root_markers = { 'clarifystl.toml', '.git' },
  on_attach = function(_, buffer)
    -- Shows each formula until it is inserted.
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable('clarifystl')

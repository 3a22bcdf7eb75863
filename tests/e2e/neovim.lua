-- Goes from a diagnostic to an answer to an inserted formula, with Neovim's own LSP client.
-- Usage: nvim --headless --clean -n -l neovim.lua PYTHON DOCUMENT
local python, document = arg[1], arg[2]

local function wait_for(what, condition)
  if not vim.wait(60000, condition, 20) then
    error('no ' .. what .. ':\n' .. vim.inspect(vim.diagnostic.get(0)))
  end
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, false)
end

local function find(words)
  for number, line in ipairs(lines()) do
    local column = line:find(words, 1, true)
    if column then
      return { number, column - 1 }
    end
  end
end

local function marked(words)
  return vim.iter(vim.diagnostic.get(0)):any(function(d)
    local ok, text = pcall(vim.api.nvim_buf_get_text, 0, d.lnum, d.col, d.end_lnum, d.end_col, {})
    return ok and text[1] == words
  end)
end

local function choose(words, title)
  local before = vim.b.changedtick
  vim.api.nvim_win_set_cursor(0, find(words))
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(title) ~= nil
    end,
  })
  wait_for('edit from ' .. title, function()
    return vim.b.changedtick ~= before
  end)
end

vim.cmd('filetype on')
vim.lsp.config('clarifystl', { cmd = { python, '-m', 'clarifystl', 'serve' }, filetypes = { 'markdown' } })
vim.lsp.enable('clarifystl')
vim.cmd.edit(document)

wait_for('diagnostics', function()
  return marked('promptly') and marked('it')
end)

choose('promptly', '^Type an answer')
local row = find('STL answer')[1]
vim.api.nvim_buf_set_text(0, row - 1, -1, row - 1, -1, { ' 200 ms' })
choose('STL answer', '^Apply the answer')
choose('crash', '^Insert STL')

choose('it shall', '^Read as.*outlet')
choose('inlet', '^Insert STL')

wait_for('end of the diagnostics', function()
  return #vim.diagnostic.get(0) == 0
end)
vim.cmd.write()

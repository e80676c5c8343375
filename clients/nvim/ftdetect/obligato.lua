--- CSPm, which Neovim knows as "csp", has the same extension as PAT's CSP#.
local function csp_dialect(_, buffer)
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}) do
    if line:match("^%s*#") or line:match("^%s*/[/*]") then
      return "pat"
    elseif line:match("^%-%-") or line:match("^{%-") or line:match("^datatype%s") then
      return "csp"
    end
  end
  return "pat"
end

local extension = {
  eventb = "eventb",
  bumx = "eventb",
  bucx = "eventb",
  bum = "rodin",
  buc = "rodin",
  ucl = "uclid",
  csp = csp_dialect,
}

-- The server reads these extensions in any case, and Neovim's table of them matches only one.
local pattern = {}
for ending, type in pairs(extension) do
  local in_any_case = ending:gsub(".", function(letter)
    return "[" .. letter .. letter:upper() .. "]"
  end)
  pattern[".*%." .. in_any_case] = { type, { priority = -1 } }
end

vim.filetype.add({ extension = extension, pattern = pattern })

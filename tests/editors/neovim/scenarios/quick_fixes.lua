local editor, models = require("editor"), require("models")

local function mend(name, model, failing, fix, mended)
  editor.open(name, model)
  editor.same(editor.marked(failing, "✗").sign_hl_group, "ObligatoFailed")
  editor.wait("the diagnostic", function()
    return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })[1]
  end)
  editor.go_to(failing)
  editor.quick_fix(fix)
  editor.see(mended)
  local mark = editor.marked(failing, "✓")
  assert(mark.sign_hl_group == "ObligatoProved" and editor.has(mark.virt_text[1][1], "✓"))
  editor.status_becomes("^✓ %d+$")
  editor.same(vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }), {})
end

return function()
  mend("m.eventb", models.eventb, "event up", "Add guard", "/* ∈ 𝔹 */ event up where @grd1 n ")
  -- With nothing to take the counter back, a guard would stall it, and so have a cost.
  local resettable = models.uclid:gsub("next {(.-)\n  }", "input reset : boolean; next { if (reset) { n' = 0; } else {%1\n  } }")
  mend("m.ucl", resettable, "invariant small", "Guard line 5", "/* ∈ 𝔹 */ if (n < 3)")
  mend("m.csp", models.pat, "#assert", "Guard up", "/* ∈ 𝔹 */ P = [n < 5 && n ")
end

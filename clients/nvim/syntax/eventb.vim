if exists("b:current_syntax")
  finish
endif

" Rossi takes keywords in any case, but a mixed-case word is more likely a name.
let s:keywords = "context extends sets constants axioms theorems theorem machine refines sees variables invariants"
      \ . " variant events event any where when with witness then begin end ordinary convergent anticipated"
execute "syntax keyword eventbKeyword" s:keywords toupper(s:keywords)
syntax match eventbKeyword /\c^\s*\zs\<\(set\|constant\|variable\|axiom\|invariant\|status\|ext\|extend\|cst\|axm\|thm\|var\|inv\)\ze\s\+[@[:alpha:]]/
syntax match eventbKeyword /^\s*\zs\<\(vars\|invs\)\ze\(\s\+[@[:alpha:]]\|\s*$\)/
syntax keyword eventbConstant TRUE FALSE true false skip
syntax keyword eventbType BOOL INT NAT NAT1 POW POW1 ℕ ℕ1 ℤ ℙ ℙ1
syntax keyword eventbFunction bool card dom finite id inter max min partition pred prj1 prj2 ran succ union
syntax keyword eventbOperator circ mod not oftype or INTER UNION
syntax match eventbOperator /[-+*/\\<>=:|&!#%^~;∀∃⇒⇔∧∨¬≠≤≥∈∉⊆⊈⊂⊄λ⋃⋂↦↔⇸→⤔↣⤀↠⤖∪∩∖×∘⊗∥◁⩤▷⩥‥−∗÷∼≔∣⦂·]/
syntax match eventbConstant /[∅⊤⊥]/
syntax match eventbNumber /\<\d\+\>/
syntax match eventbLabel /@\%(\%(\/[/*]\)\@![^[:space:]:]\)*:\=/
syntax match eventbLabel /@`\%([^`]\|``\)*`:\=/
syntax match eventbQuotedName /`\%([^`]\|``\)*`/
syntax region eventbComment start=+\S\@1<!"+ skip=+\\.+ end=+"+ contains=@Spell
syntax region eventbComment start=+/\*+ end=+\*/+ contains=eventbHint,@Spell
syntax match eventbComment +//.*+ contains=eventbHint,@Spell
syntax match eventbHint /\<obligato:/ contained
syntax sync minlines=200

highlight default link eventbKeyword Keyword
highlight default link eventbConstant Constant
highlight default link eventbType Type
highlight default link eventbFunction Function
highlight default link eventbOperator Operator
highlight default link eventbNumber Number
highlight default link eventbLabel Identifier
highlight default link eventbComment Comment
highlight default link eventbHint SpecialComment

unlet s:keywords
let b:current_syntax = "eventb"

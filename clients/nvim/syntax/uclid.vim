if exists("b:current_syntax")
  finish
endif

syntax keyword uclidKeyword module import type datatype var input output sharedvar const function define procedure
syntax keyword uclidKeyword returns requires ensures modifies init next control instance invariant property axiom
syntax keyword uclidKeyword hyperinvariant hyperaxiom group macro synthesis grammar oracle assert assume havoc skip call
syntax keyword uclidKeyword if then else case esac default for in range while lambda
syntax keyword uclidKeyword forall exists finite_forall finite_exists
syntax keyword uclidType boolean integer real enum record half single double
syntax keyword uclidBoolean true false
syntax match uclidType /\<bv\d\+\>/
syntax match uclidNumber /\<\%(0x\x\+\|0b[01]\+\|\d\+\%(\.\d\+\)\=\)\%(bv\d\+\)\=\>/
syntax match uclidString /"[^"]*"/
syntax region uclidComment start=+/\*+ end=+\*/+ contains=uclidHint,@Spell
syntax match uclidComment +//.*+ contains=uclidHint,@Spell
syntax match uclidHint /\<obligato:/ contained
syntax sync minlines=200

highlight default link uclidKeyword Keyword
highlight default link uclidType Type
highlight default link uclidBoolean Boolean
highlight default link uclidNumber Number
highlight default link uclidString String
highlight default link uclidComment Comment
highlight default link uclidHint SpecialComment

let b:current_syntax = "uclid"

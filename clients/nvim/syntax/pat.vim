if exists("b:current_syntax")
  finish
endif

syntax keyword patKeyword var hvar channel enum if ifa ifb else case default while atomic interrupt assert call new xor
syntax keyword patKeyword deadlockfree divergencefree deterministic nonterminating reaches refines with
syntax keyword patConstant Skip Stop tau true false
syntax match patDirective /#\s*\%(define\|include\|import\|alphabet\|assert\)\>/
syntax match patOperator /->\|\[\]\|<>\|\[\*\]\||||\=\||=/
syntax match patProcess /^\h\w*\ze\s*\%(([^()]*)\)\=\s*==\@!/
syntax match patNumber /\<\d\+\>/
syntax match patString /"[^"]*"/
syntax region patComment start=+/\*+ end=+\*/+ contains=patHint,@Spell
syntax match patComment +//.*+ contains=patHint,@Spell
syntax match patHint /\<obligato:/ contained
syntax sync minlines=200

highlight default link patKeyword Keyword
highlight default link patConstant Constant
highlight default link patDirective PreProc
highlight default link patOperator Operator
highlight default link patProcess Function
highlight default link patNumber Number
highlight default link patString String
highlight default link patComment Comment
highlight default link patHint SpecialComment

let b:current_syntax = "pat"

import pytest

from tests.formatting.layouts import check, refusal


def test_declarations_statements_and_braces():
    check(
        "m.ucl",
        """
        module a{}module main
        {

        type t=record{a:integer,
        b:boolean};var x,y:integer;
        procedure[inline]p(a:integer)returns(r:integer)requires a>0;modifies x;{var i:integer;
        while(i<a)invariant i>=0;{i=i+1;}
        for(j:integer)in range(0,3){call(r)=q(j);r=r+1;};}
        init{x=0;}
        next{if(x>0)
        {x'=1;y'=2;}
        else
        {
        case x==1:{x'=2;} default:{} esac

        }}
        control{v=bmc(3);check;v.print_cex(x,y);}}""",
        """
        module a {
        }

        module main {
          type t = record {
            a : integer,
            b : boolean
          };
          var x, y : integer;
          procedure [inline] p(a : integer) returns (r : integer)
            requires a > 0;
            modifies x;
          {
            var i : integer;
            while (i < a)
              invariant i >= 0;
            { i = i + 1; }
            for (j : integer) in range(0, 3) {
              call (r) = q(j);
              r = r + 1;
            };
          }
          init { x = 0; }
          next {
            if (x > 0) {
              x' = 1;
              y' = 2;
            } else {
              case
                x == 1 : { x' = 2; }
                default : {}
              esac
            }
          }
          control {
            v = bmc(3);
            check;
            v.print_cex(x, y);
          }
        }
        """,
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("var m:[ bv8 ] { integer,boolean };", "var m : [bv8]{integer, boolean};"),
        ("type e=enum{a,b};", "type e = enum { a, b };"),
        ("type*=c . *;", "type * = c.*;"),
        ("property [LTL] p:G (! a==>- x<_u m [ 3 : 0 ]++1bv1);", "property[LTL] p : G(!a ==> -x <_u m[3:0] ++ 1bv1);"),
        (
            "axiom forall(i:t)::a [i->0] . f==if(b)then{1,2}else c;",
            "axiom forall (i : t) :: a[i -> 0].f == if (b) then {1, 2} else c;",
        ),
        ("instance i:m (a:(x '),b:( ));", "instance i : m(a : (x'), b : ());"),
        ("hyperaxiom [2] x . 1==x . 2;", "hyperaxiom[2] x.1 == x.2;"),
    ],
)
def test_spacing(written, expected):
    check("m.ucl", f"module m{{{written}}}", f"module m {{\n  {expected}\n}}\n")


def test_a_line_with_a_comment_is_neither_split_nor_joined():
    check(
        "m.ucl",
        """
        module main
          { // FUN-1
        var a:integer;var b:integer;// FUN-2
        init{
        a=0;
        // b=0;
        }
        }
        // The end.""",
        """
        module main
        { // FUN-1
          var a : integer; var b : integer; // FUN-2
          init {
            a = 0;
            // b=0;
          }
        }
        // The end.
        """,
    )


def test_a_broken_statement_stays_as_it_is():
    check(
        "m.ucl",
        "module m{var x:integer;\nvar  y ::  7 ;\ninit{x=0;x=1}}",
        "module m {\n  var x : integer;\n  var  y ::  7 ;\n  init {\n    x = 0;\n    x = 1\n  }\n}\n",
    )


@pytest.mark.parametrize("text", ["module m { init { x = 0; }", "module m { } /* open", "Dear reader,"])
def test_a_file_with_no_clear_structure_is_refused(text):
    assert refusal("m.ucl", text)[0] == "syntax"

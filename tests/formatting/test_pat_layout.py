import pytest

from tests.formatting.layouts import check, refusal


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("# define N - 1 ;", "#define N -1;"),
        ("#define m (a,b) a- -b;", "#define m(a, b) a - -b;"),
        ("#define p(a)+- -1;", "#define p (a) + - -1;"),
        ("var a [ 2 ] : { 0 .. N-1 }=[ 0 (2) ];", "var a[2]:{0..N - 1} = [0(2)];"),
        ("var < Set > s=new Set ( );", "var<Set> s = new Set();"),
        ("enum{ a,b };", "enum {a, b};"),
        (
            "P (i)=[ i>0 ]e . i + 1 { x ++ ; }->c ! i . 0->c ? [ y>0 ] y->Skip;",
            "P(i) = [i > 0] e.i+1{x++;} -> c!i.0 -> c?[y > 0]y -> Skip;",
        ),
        ("P=|||i : { 0..2 }@Q (i)\\{ a };R;", "P = ||| i:{0..2} @ Q(i) \\ {a}; R;"),
        ("P=if(x){Q}else{atomic{a->{x=1}->Q}};", "P = if (x) { Q } else { atomic { a -> {x = 1} -> Q } };"),
        ("P=c ! ->c ? ->Stop;", "P = c! -> c? -> Stop;"),
        ("#assert P|=[] <> ( ! a . 1->X b);", "#assert P |= []<> (!a.1 -> X b);"),
        ("#assert P refines < F > Q;", "#assert P refines <F> Q;"),
    ],
)
def test_spacing(written, expected):
    check("m.csp", written, expected + "\n")


def test_declarations_blocks_and_alternatives():
    check(
        "m.csp",
        """
        var x;var y
        ;
        P=a
        {x=1;if(y>0)
        {y=0;
        }
        else
        y=1;}->P
        []b->
        c->P
        [](
        d->P
        );
        Q=case{x==1:P
        default:if(y){P}else{
        Q}};""",
        """
        var x;
        var y;
        P = a{
            x = 1;
            if (y > 0) {
                y = 0;
            } else
                y = 1;
        } -> P
            [] b ->
                c -> P
            [] (
                d -> P
            );
        Q = case {
            x == 1: P
            default: if (y) { P } else {
                Q
            }
        };
        """,
    )


def test_marks_keep_their_assertions():
    check(
        "m.csp",
        """
        #assert P deadlockfree;#assert Q deadlockfree;// obligato: expect invalid
           // obligato: fairness weak
        #assert P|=<>a;#assert Q|=<>a;
        """,
        """
        #assert P deadlockfree; #assert Q deadlockfree; // obligato: expect invalid
        // obligato: fairness weak
        #assert P |= <> a;
        #assert Q |= <> a;
        """,
    )


def test_a_split_that_would_strand_a_mark_is_refused():
    assert refusal("m.csp", "// obligato: expect invalid\nP = Stop; #assert P deadlockfree;")[0] == "unformattable"


def test_a_broken_declaration_stays_as_it_is():
    check("m.csp", "var x=1;\nP=a->  // why\n\t->P;\nQ=b->Q;", "var x = 1;\nP=a->  // why\n\t->P;\nQ = b -> Q;\n")


def test_other_languages_are_refused():
    assert refusal("m.csp", "var x;\nP = a -> STOP [| A |] Q")[0] == "unsupported"
    assert refusal("m.csp", "Dear reader,")[0] == "syntax"

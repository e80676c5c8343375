import pytest

from tests.formatting.layouts import check, fmt, refusal


def test_each_clause_and_element_gets_its_line():
    check(
        "m.eventb",
        """
        context c sets S constants k axioms @a k∈ℕ theorem @t k≥0 end machine m sees c variables x y
        invariants @i x∈ℕ variant k−x events


        event INITIALISATION then @a x,y≔0,0 end convergent
           event   up refines up any p where @g p>0 with @w w=p then @a x≔x+p end end""",
        """
        context c
        sets S
        constants k
        axioms
          @a k ∈ ℕ
          theorem @t k ≥ 0
        end

        machine m
        sees c
        variables x y
        invariants
          @i x ∈ ℕ
        variant k − x
        events

          event INITIALISATION
          then
            @a x, y ≔ 0, 0
          end

          convergent event up refines up
          any p
          where
            @g p > 0
          with
            @w w = p
          then
            @a x ≔ x + p
          end
        end
        """,
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("∀ x , y · x↦y∈f ⇒ ¬ ( f ( x )=− y )", "∀x, y·x ↦ y ∈ f ⇒ ¬(f(x) = −y)"),
        ("r ∼ [ { 1 , 2 } ]⊆ℙ ( 1 ‥ n )", "r∼[{1, 2}] ⊆ ℙ(1‥n)"),
        ("{ x·x>0∣x−1 }=( λ y·⊤∣y )[S]", "{x·x > 0 ∣ x − 1} = (λy·⊤ ∣ y)[S]"),
        ("! x . not(x:NAT)or x mod 2=-1", "!x.not (x : NAT) or x mod 2 = -1"),
        ("x=−  1", "x = − 1"),
        ("f<+{a|->b}:S+->T", "f <+ {a |-> b} : S +-> T"),
    ],
)
def test_spacing_in_formulas(written, expected):
    check("c.eventb", f"context c axioms @a {written} end", f"context c\naxioms\n  @a {expected}\nend\n")


def test_breaks_within_formulas_and_lists_are_kept_and_indented():
    check(
        "c.eventb",
        "context c constants a, b,\nc axioms @a a=1∧\n(b=1∨\n\n\n\t\t\tb=2\n)\n@b\nc=1 end",
        """
        context c
        constants
          a, b,
          c
        axioms
          @a a = 1 ∧
            (b = 1 ∨

              b = 2
            )
          @b
            c = 1
        end
        """,
    )


def test_rossi_keeps_its_case_and_needs_no_labels():
    check(
        "m.eventb",
        "MACHINE m VARIABLES x y INVARIANTS x>0 "
        "EVENTS EVENT e STATUS convergent WHEN @g theorem x>0 THEN x:=1 y:=2 END END",
        """
        MACHINE m
        VARIABLES x y
        INVARIANTS
          x > 0
        EVENTS
          EVENT e
          STATUS convergent
          WHEN
            @g theorem x > 0
          THEN
            x := 1
            y := 2
          END
        END
        """,
    )


def test_camillex_keeps_its_labels_one_liners_and_missing_end():
    check(
        "m.bumx",
        'machine m\n  variable x\n  "a remark"\n invariant @my label:x∈ℕ\n theorem @t: x≥0\nevent e begin @a: x≔1 end',
        """
        machine m
        variable x
        "a remark"
        invariant @my label: x ∈ ℕ
        theorem @t: x ≥ 0

          event e
          begin
            @a: x ≔ 1
          end
        """,
    )


def test_comments_stay_with_what_they_are_about():
    check(
        "m.eventb",
        """
        // Heading.
        machine m variables x // FUN-1
                              // and more of it
        invariants @i x∈ℕ @j x</* strictly */9 // FUN-2
                /* One,
                   two. */
        // obligato: e/j/INV budget 20
        events event e where @g x>0 then @a x≔1 end // FUN-3
        event f where @g x>0
              // @h x>1
        then @a x≔1 end
        end
        """,
        """
        // Heading.
        machine m
        variables x  // FUN-1
                     // and more of it
        invariants
          @i x ∈ ℕ
          @j x < /* strictly */ 9  // FUN-2
          /* One,
             two. */
        // obligato: e/j/INV budget 20
        events event e where @g x > 0 then @a x ≔ 1 end  // FUN-3

          event f
          where
            @g x > 0
            // @h x>1
          then
            @a x ≔ 1
          end
        end
        """,
    )


def test_names_and_labels_in_backticks_are_kept_whole():
    check(
        "c.eventb",
        "context `my  context, // 1` axioms @`a  label` 1=1 end",
        "context `my  context, // 1`\naxioms\n  @`a  label` 1 = 1\nend\n",
    )


def test_a_broken_formula_stays_as_it_is():
    check(
        "c.eventb", "context c axioms @a 1+ +  =(2 @b 1=1 end", "context c\naxioms\n  @a 1+ +  =(2\n  @b 1 = 1\nend\n"
    )


def test_a_broken_outline_is_refused():
    assert refusal("m.eventb", "machine m variables x 3x end") == ("syntax", "3x")
    assert refusal("m.eventb", "machine m /* end") == ("syntax", "/*")


def test_a_layout_that_would_be_read_differently_is_refused():
    # At the start of a line, `Sees` is still a name, but `SEES` is a keyword.
    assert refusal("m.eventb", "machine m variables SEES x\ny end")[0] == "unformattable"


def test_rodin_files_are_left_alone():
    text = '<?xml version="1.0"?>\n<org.eventb.core.contextFile   version="3"/>'
    assert fmt("c.buc", text) == text

from tests.llm.scripted import run


def test_doctor_names_what_is_wrong_and_sends_nothing(llm):
    done = run("doctor")
    assert (done.code, llm.requests) == (0, [])
    assert all(line in done.output for line in ("z3: solves", "cvc5: solves", "LLM: scripted at 127.0.0.1"))
    llm.settings("[llm]\ncalls = 'many'")
    done = run("doctor")
    assert done.code == 1 and "llm.calls: Input should be a valid integer" in done.output

from obligato.core.digests import digest, digest_of_parts
from obligato.verify.fingerprints import digest_of_words


def test_the_hashes_that_users_store_stay_the_same():
    assert digest("a ≤ b") == "ef99b60855d5562c6326c43cd47a1135"
    assert digest_of_parts(["a", "\ud800"]) == "492b1949782c0238103e80fd2aedfda4"
    assert digest_of_words(["a  b", "c"]) == "571bf6b5dc33491d"


def test_the_border_between_parts_counts():
    assert digest_of_parts(["ab", "c"]) != digest_of_parts(["a", "bc"])

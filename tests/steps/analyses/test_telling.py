from ksweep.report.analyses.telling import most_telling


def test_a_function_is_not_said_to_follow_a_variable_that_it_hardly_correlates_with():
    assert most_telling({"weight": -0.39, "size": -0.01, "power": 0.42}) == ["power", "weight"]


def test_at_most_three_are_named():
    assert most_telling({"a": 0.6, "b": -0.9, "c": 0.8, "d": 0.7}) == ["b", "c", "d"]

from recommender.rankers.baselines.tuning import tune_hyperparameters


def test_tuning_keeps_improvements_and_does_not_search_fixed_options():
    def run_trial(options):
        return -abs(options.get("a", 0) - 2) - options.get("b", 0) + options["c"], options

    assert tune_hyperparameters({"a": (2, 5), "b": (1,), "c": (9,)}, {"c": 0}, run_trial) == {"a": 2, "c": 0}


def test_tie_keeps_the_defaults():
    assert tune_hyperparameters({"a": (1, 2)}, {}, lambda options: (0.0, options)) == {}

from inspect import signature


def run_test_in(source, request, **fixtures):
    """Runs the one test that Save as test has written, with the fixtures that it asks for."""
    names = {}
    exec(source, names)
    [test] = [value for name, value in names.items() if name.startswith("test_")]
    wanted = signature(test).parameters
    test(*(fixtures.get(name) or request.getfixturevalue(name) for name in wanted))

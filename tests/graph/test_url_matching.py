import pytest

from synapses_graph.wiring.join.matching import Origin, RouteMatcher
from synapses_graph.wiring.join.route_entry import RouteEntry
from synapses_graph.wiring.patterns import BRACES, COLONS, REGEX
from synapses_graph.wiring.strings import hole

ID = hole("id")


def reached(patterns, url, method="GET", syntax=BRACES):
    routes = [
        RouteEntry(n, f"r{n}.py", 1, "GET", "/" + syntax.parse(text).pattern.lstrip("/"), "", n + 1, (), False, False)
        for n, text in enumerate(patterns)
    ]
    found = RouteMatcher(routes).match(url, method, Origin())
    return [(patterns[route.key], confidence.label) for route, confidence in found]


@pytest.mark.parametrize(
    ("url", "pattern"),
    [
        ("/users/me", "/users/me"),
        ("/users/%6De", "/users/me"),
        ("/users/a%2Fb", "/users/{name}"),
        ("/users/me?tab=1#top", "/users/me"),
        ("http://localhost:8000/users/me", "/users/me"),
        ("/users/12", "/users/{id:[0-9]+}"),
        ("/users/ann", "/users/{name}"),
        ("/users/ann.json", "/users/{name}.json"),
        ("/users/ann/a/b", "/users/{*rest}"),
        (f"/users/me{hole('query')}", "/users/me"),
    ],
)
def test_the_most_specific_route_wins_in_any_order(url, pattern):
    patterns = ["/users/{*rest}", "/users/{name}", "/users/{id:[0-9]+}", "/users/{name}.json", "/users/me"]
    assert reached(patterns, url) == reached(patterns[::-1], url) == [(pattern, "exact")]


@pytest.mark.parametrize(
    "url", ["https://api.github.com/users/me", "//cdn.example.org/users/me", "mailto:users/me", ID, f"{ID}/{ID}", "#"]
)
def test_another_host_or_a_url_of_holes_reaches_nothing(url):
    assert reached(["/users/me", "/{first}/{second}", "/{*rest}"], url) == []


def test_a_hole_goes_to_the_parameter_with_its_name_or_else_to_each():
    patterns = ["/users/{id:[0-9]+}", "/users/{name}"]
    assert reached(patterns, f"/users/{ID}") == [(patterns[0], "likely")]
    assert reached(patterns, f"/users/{hole('user.name')}") == [(patterns[1], "likely")]
    assert reached(patterns, f"/users/{hole('key')}") == [(pattern, "possible") for pattern in patterns]


def test_a_trailing_slash_that_the_route_lacks_is_not_exact():
    assert reached(["/about"], "/about/") == [("/about", "likely")]


def test_another_method_reaches_nothing():
    assert reached(["/users"], "/users", "POST") == []
    assert reached(["/users"], "/users", "HEAD") == [("/users", "exact")]


def test_a_hole_that_could_be_several_literals_gives_possible_routes():
    assert reached(["/add/sms", "/add/mail", "/other"], f"/add/{ID}") == [
        ("/add/sms", "possible"),
        ("/add/mail", "possible"),
    ]


def test_two_services_with_one_pattern_are_both_possible():
    assert reached(["/health", "/health"], "/health") == [("/health", "possible")] * 2


def test_an_unknown_base_may_hold_the_first_segments():
    assert reached(["/api/v1/users/{id}"], f"{hole('API')}/users/7") == [("/api/v1/users/{id}", "likely")]


def test_an_unknown_prefix_matches_any_segments_or_none():
    pattern = f"{hole('prefix')}/login"
    assert reached([pattern], "/login") == reached([pattern], "/a/b/login") == [(pattern, "likely")]


def test_optional_parameters_and_regular_expressions():
    assert reached(["/posts/:page?"], "/posts", syntax=COLONS) == [("/posts/:page?", "exact")]
    dated = r"^posts/(?P<year>[0-9]{4})/(?P<path>.+)\.html$"
    assert reached([dated], "/posts/2026/a/b.html", syntax=REGEX) == [(dated, "exact")]
    assert reached([dated], "/posts/26/a.html", syntax=REGEX) == []


@pytest.mark.parametrize("written", ["(a+)+b", "(a|aa)+b", "[", "(?P<"])
def test_a_hostile_or_broken_expression_does_not_stop_matching(written):
    assert reached([f"/x/{{id:{written}}}", "/x/" + "a" * 60], "/x/" + "a" * 60) == [("/x/" + "a" * 60, "exact")]


def test_many_wildcards_do_not_multiply_the_matches():
    pattern = "".join(f"/{{*part{n}}}" for n in range(12)) + "/end"
    assert reached([pattern], "/a" * 23 + "/end") == [(pattern, "exact")]


def test_a_catch_all_is_only_a_possible_target_outside_tests():
    matcher = RouteMatcher(
        [RouteEntry(0, "main.go", 1, "*", BRACES.parse("/{*rest}").pattern, "", 1, (), False, False)]
    )
    assert [sure.label for _, sure in matcher.match("/v1/notes", "POST", Origin("client.go"))] == ["possible"]
    assert [sure.label for _, sure in matcher.match("/v1/notes", "POST", Origin("a_test.go", True))] == ["exact"]


def test_a_request_stays_in_its_own_service_even_if_another_names_its_method():
    routes = [
        RouteEntry(0, "shop/api/main.go", 1, "*", "/health", "", 1, (), False, False),
        RouteEntry(1, "mail/api/main.go", 1, "GET", "/health", "", 2, (), False, False),
    ]
    found = RouteMatcher(routes).match("/health", "GET", Origin("shop/api/main_test.go", is_test=True))
    assert [route.path for route, _ in found] == ["shop/api/main.go"]

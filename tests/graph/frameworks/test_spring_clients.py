USERS = """
#- src/main/Users.java
import org.springframework.web.bind.annotation.*;
@RestController @RequestMapping("/users")
class Users {
    @GetMapping void list() {}
    @PostMapping void add() {}
    @GetMapping("/me") void me() {}
    @GetMapping("/{id}") void one() {}
    @DeleteMapping("/{id}") void remove() {}
}
"""


def requests(wire, code, path="src/test/T.java"):
    return [line.removeprefix(f"{path}::T.") for line in wire(f"{USERS}#- {path}\n{code}").requests()]


def test_mock_mvc(wire):
    code = """
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.*;
import org.springframework.http.HttpMethod;
class T {
    static final String URL = "/users";
    static final String ONE = URL + "/{id}";
    void list() { mvc.perform(get(URL + "?sort=id")).andExpect(redirectedUrl("/users/me")); }
    void template() { mvc.perform(delete(ONE, user.getId())); }
    void filled() { mvc.perform(get(ONE, "me")); }
    void upload() { mvc.perform(multipart(URL)); }
    void generic() { mvc.perform(request(HttpMethod.DELETE, "/users/1")); }
    void format() { mvc.perform(get(String.format("%s/%d", URL, 7))); }
    void formatted() { mvc.perform(get("/users/%s".formatted("me"))); }
    void concat() { mvc.perform(post("/us".concat("ers"))); }
    void wrapped() { send("/users/me"); }
    void loop() { for (String url : java.util.List.of(URL, "/users/3")) mvc.perform(get(url)); }
    void map() { cache.get("/users"); }
    private void send(String url) { mvc.perform(get(url)); }
}
"""
    assert requests(wire, code) == [
        "concat -> POST /users",
        "filled -> GET /users/me",
        "format -> GET /users/{id}",
        "formatted -> GET /users/me",
        "generic -> DELETE /users/{id}",
        "list -> GET /users",
        "loop -> GET /users",
        "loop -> GET /users/{id}",
        "template -> DELETE /users/{id}",
        "upload -> POST /users",
        "wrapped -> GET /users/me",
    ]


def test_stub_is_no_request(wire):
    code = """
import static com.github.tomakehurst.wiremock.client.WireMock.*;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.requestTo;
class T { void stub() { stubFor(get("/users")); server.expect(requestTo("/users")); } }
"""
    assert requests(wire, code) == []


def test_test_clients(wire):
    code = """
import java.net.URI;
import org.springframework.boot.test.web.client.TestRestTemplate;
import org.springframework.http.*;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.util.UriComponentsBuilder;
class T {
    TestRestTemplate rest;
    WebTestClient web;
    WebTestClient based;
    int port;
    void setUp() { based = WebTestClient.bindToController(new Users()).configureClient().baseUrl("/users").build(); }
    void entity() { rest.getForEntity("http://localhost:" + port + "/users/{id}", String.class, 1); }
    void exchange() { rest.withBasicAuth("a", "b").exchange("/users/1", HttpMethod.DELETE, null, Void.class); }
    void request() { rest.exchange(RequestEntity.post(URI.create("/users")).body(1), Void.class); }
    void bean() { TestRestTemplate found = context.getBean(TestRestTemplate.class); found.delete("/users/1"); }
    void fluent() { web.mutateWith(csrf()).post().accept(JSON).uri("/users").exchange(); }
    void lambda() { web.get().uri(b -> b.path("/users/me").queryParam("a", 1).build()).exchange(); }
    void base() { based.method(HttpMethod.DELETE).uri("/{id}", 4).exchange(); }
    void built() { web.get().uri(UriComponentsBuilder.fromPath("/users").path("/me").build().toUriString()); }
}
"""
    assert requests(wire, code) == [
        "base -> DELETE /users/{id}",
        "bean -> DELETE /users/{id}",
        "built -> GET /users/me",
        "entity -> GET /users/{id}",
        "exchange -> DELETE /users/{id}",
        "fluent -> POST /users",
        "lambda -> GET /users/me",
        "request -> POST /users",
    ]


def test_servers_client_may_call_another_service(wire):
    code = """
import org.springframework.web.client.*;
import org.springframework.web.reactive.function.client.WebClient;
class T {
    private final WebClient github;
    private final RestClient local = RestClient.create("http://localhost:8080");
    private RestClient injected;
    private RestTemplate rest;
    T(WebClient.Builder builder) { this.github = builder.baseUrl("https://api.github.com").build(); }
    void other() { github.get().uri("/users").retrieve(); rest.getForObject("http://accounts/users", User.class); }
    void own() { local.get().uri("/users").retrieve(); }
    void unknown() { injected.post().uri("/users").retrieve(); }
}
"""
    assert requests(wire, code, "src/main/T.java") == [
        "own -> GET /users (likely)",
        "unknown -> POST /users (possible)",
    ]

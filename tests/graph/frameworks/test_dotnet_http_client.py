_API = r"""
#- Api/TodoItems.cs
[Route("api/[controller]")]
public class TodoItemsController : ControllerBase {
    [HttpGet] public int List() => 1;
    [HttpPost] public int Add() => 1;
    [HttpGet("{id:int}")] public int Read() => 1;
    [HttpDelete("{id:int}")] public int Remove() => 1;
    [HttpGet("{code:regex(^[[a-z]]{{2}}$)}")] public int ByCode() => 1;
}
"""


def test_test_client_reaches_routes_whatever_their_case(wire):
    app = wire(f"""{_API}
#- Tests/T.cs
public class T(WebApplicationFactory<Program> factory) {{
    const string Url = "api/todoitems";
    HttpClient _client = factory.CreateClient();
    void List() => _client.GetFromJsonAsync<int[]>(Url + "?page=1");
    void Add() => factory.CreateClient().PostAsJsonAsync(new Uri("/API/TodoItems", UriKind.Relative), 1);
    void Remove(int id) => _client.SendAsync(new HttpRequestMessage(HttpMethod.Delete, $"{{Url}}/{{id}}"));
    void Missing() => _client.GetAsync("/api/todoitems/abc");
    [Theory, InlineData("/api/todoitems/3"), InlineData("/api/todoitems/EN")]
    void Cases(string url) => _client.GetAsync(url);
    void Helped() => Fetch("/api/todoitems");
    void Fetch(string path) => _client.GetAsync(path);
}}
""")
    assert app.requests() == [
        "Tests/T.cs::T.Add -> POST /api/TodoItems",
        "Tests/T.cs::T.Cases -> GET /api/TodoItems/{code:regex(^[a-z]{{2}}$)}",
        "Tests/T.cs::T.Cases -> GET /api/TodoItems/{id:int}",
        "Tests/T.cs::T.Helped -> GET /api/TodoItems",
        "Tests/T.cs::T.List -> GET /api/TodoItems",
        "Tests/T.cs::T.Remove -> DELETE /api/TodoItems/{id:int}",
    ]


def test_other_hosts_caches_and_mocks_are_no_requests(wire):
    app = wire(f"""{_API}
#- Tests/T.cs
public class T {{
    readonly HttpClient _remote;
    T(HttpClient client) {{ _remote = client; _remote.BaseAddress = new Uri("https://example.com/"); }}
    void Field() => _remote.GetAsync("api/todoitems");
    void Created() => new HttpClient {{ BaseAddress = new("https://example.com") }}.GetAsync("/api/todoitems");
    void Absolute(HttpClient client) => client.GetAsync("https://example.com/api/todoitems");
    void Cache(IDistributedCache cache) => cache.GetAsync("/api/todoitems");
    void Mock(MockHttpMessageHandler mock) => mock.When("/api/todoitems").Respond("text/plain", "");
    void Local() => new HttpClient {{ BaseAddress = new("http://localhost:5000/api/") }}.GetAsync("todoitems");
}}
""")
    assert app.requests() == ["Tests/T.cs::T.Local -> GET /api/TodoItems"]


def test_client_with_an_unknown_base_may_call_another_service(wire):
    app = wire(f"""{_API}
#- Client/Generated.cs
public class Generated(System.Net.Http.HttpClient http) {{
    void Remove(int id) {{
        using var request_ = new System.Net.Http.HttpRequestMessage();
        request_.Method = new System.Net.Http.HttpMethod("DELETE");
        var urlBuilder_ = new System.Text.StringBuilder();
        urlBuilder_.Append("api/TodoItems/");
        urlBuilder_.Append(System.Uri.EscapeDataString(Convert(id)));
        request_.RequestUri = new System.Uri(urlBuilder_.ToString(), System.UriKind.RelativeOrAbsolute);
        http.SendAsync(request_);
    }}
}}
public interface IRefit {{ [Post("/api/todoitems")] Task Add(); }}
""")
    assert app.requests() == [
        "Client/Generated.cs::Generated.Remove -> DELETE /api/TodoItems/{id:int} (possible)",
        "Client/Generated.cs::IRefit.Add -> POST /api/TodoItems (possible)",
    ]

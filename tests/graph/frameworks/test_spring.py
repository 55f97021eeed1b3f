WEB = "import org.springframework.web.bind.annotation.*;"
CONTROLLER = "import org.springframework.stereotype.Controller;"


def test_class_and_method_mappings_combine(wire):
    app = wire(f"""
#- Paths.java
interface Paths {{ String API = "/api"; String USERS = API + "/users"; }}
#- Users.java
{WEB}
import static org.springframework.web.bind.annotation.RequestMethod.PUT;
@RestController
@RequestMapping({{Paths.USERS, "${{legacy.prefix:/old}}/*"}})
class Users {{
    @GetMapping("{{id:\\\\d+}}") User one(long id) {{ return null; }}
    @RequestMapping(path = "/" + ALL, method = {{RequestMethod.POST, PUT}}) void save() {{}}
    static final String ALL = "all";
    // @GetMapping("/gone")
    void helper() {{}}
}}
#- Files.java
@org.springframework.web.bind.annotation.RestController
class Files {{
    @org.springframework.web.bind.annotation.RequestMapping("${{files.root}}/**") void any() {{}}
}}
#- NotABean.java
{WEB}
class NotABean {{ @GetMapping("/never") void never() {{}} }}
""")
    assert app.routes() == [
        "* /{?files.root}/** -> Files.java::Files.any",
        "GET /api/users/{id:\\d+} -> Users.java::Users.one",
        "GET /old/{id:\\d+} -> Users.java::Users.one",
        "POST /api/users/all -> Users.java::Users.save",
        "POST /old/all -> Users.java::Users.save",
        "PUT /api/users/all -> Users.java::Users.save",
        "PUT /old/all -> Users.java::Users.save",
    ]


def test_inherited_mapping_is_handled_by_the_implementation(wire):
    app = wire(f"""
#- Api.java
{WEB}
@RequestMapping("/pets")
interface Api<T> {{
    @PostMapping void add(T pet);
    @GetMapping("/{{id}}") T find(long id);
    @GetMapping("/by-name/{{name}}") T find(String name);
}}
#- Base.java
{WEB}
@RestController
abstract class Base {{ @DeleteMapping("/{{id}}") void remove(long id) {{}} }}
#- Pets.java
class Pets extends Base implements Api<Pet> {{
    @Override public void add(Pet pet) {{}}
    public Pet find(String name) {{ return null; }}
    public Pet find(long id) {{ return null; }}
}}
""")
    assert app.routes() == [
        "DELETE /pets/{id} -> Base.java::Base.remove",
        "GET /pets/by-name/{name} -> Pets.java::Pets.find(String)",
        "GET /pets/{id} -> Pets.java::Pets.find(long)",
        "POST /pets -> Pets.java::Pets.add",
    ]


def test_composed_annotations_guards_and_callbacks(wire):
    app = wire(f"""
#- Annotations.java
{WEB}
import org.springframework.core.annotation.AliasFor;
import org.springframework.security.access.prepost.PreAuthorize;
@RestController @RequestMapping("/v1") @interface V1 {{}}
@RequestMapping(method = RequestMethod.POST)
@interface Command {{ @AliasFor(annotation = RequestMapping.class, attribute = "path") String[] at(); }}
@PreAuthorize("hasRole('ADMIN')") @interface AdminOnly {{}}
#- Jobs.java
{WEB}
import org.springframework.security.access.annotation.Secured;
@V1 @Secured("ROLE_USER")
class Jobs {{
    @ModelAttribute Job job() {{ return null; }}
    @AdminOnly @Command(at = "/start") void start() {{}}
    @GetMapping void list() {{}}
}}
""")
    assert app.routes(steps=True) == [
        "GET /v1 -> Jobs.java::Jobs.list after Secured",
        "POST /v1/start -> Jobs.java::Jobs.start after AdminOnly",
    ]
    assert "Jobs.java::GET /v1 -> Jobs.java::Jobs.job (likely)" in app.edges("references")


def test_returned_string_is_a_view_unless_it_is_the_body(wire):
    app = wire(f"""
#- Pages.java
{WEB} {CONTROLLER}
import org.springframework.web.servlet.ModelAndView;
@Controller
class Pages {{
    static final String FORM = "pets/form";
    @GetMapping("/pets/{{id}}") String show(boolean small) {{ return small ? "home :: card" : home(); }}
    @PostMapping("/pets") String save(Pet pet) {{
        if (pet == null) return FORM;
        return "redirect:/pets/" + pet.getId();
    }}
    @GetMapping("/old") String old() {{ return "forward:/text"; }}
    @GetMapping("/away") String away() {{ return "redirect:https://example.com/text"; }}
    @GetMapping("/text") @ResponseBody String text() {{ return "home"; }}
    @ExceptionHandler ModelAndView failed() {{ var view = new ModelAndView(); view.setViewName("error"); return view; }}
    private String home() {{ return "start"; }}
}}
@RestController class Rest {{ @GetMapping("/rest") String rest() {{ return "home"; }} }}
#- templates/home.html
#- templates/start.html
#- templates/error.html
#- templates/pets/form.html
""")
    assert app.renders() == [
        "Pages.java::Pages.failed -> templates/error.html",
        "Pages.java::Pages.save -> templates/pets/form.html",
        "Pages.java::Pages.show -> templates/home.html",
        "Pages.java::Pages.show -> templates/start.html",
    ]
    assert app.requests() == ["Pages.java::Pages.old -> GET /text", "Pages.java::Pages.save -> GET /pets/{id}"]


def test_view_controller_is_a_route_without_a_handler(wire):
    app = wire("""
#- Config.java
import org.springframework.web.servlet.config.annotation.ViewControllerRegistry;
class Config {
    public void addViewControllers(ViewControllerRegistry registry) {
        registry.addViewController("/login").setViewName("login");
        registry.addRedirectViewController("/", "/login");
    }
}
#- templates/login.html
""")
    assert app.routes() == ["GET / -> ?", "GET /login -> ?"]
    assert app.renders() == ["Config.java::Config.addViewControllers -> templates/login.html"]
    assert app.requests() == ["Config.java::Config.addViewControllers -> GET /login"]


def test_client_interface_makes_requests_and_no_routes(wire):
    app = wire(f"""
#- Users.java
{WEB}
@RestController class Users {{ @GetMapping("/api/users/{{id}}") void one() {{}} }}
#- Clients.java
{WEB}
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.web.service.annotation.*;
@FeignClient(name = "users", path = "/api") interface Ours {{ @GetMapping("/users/{{id}}") User one(long id); }}
@FeignClient(url = "https://example.com") interface Theirs {{ @GetMapping("/api/users/1") User one(); }}
@HttpExchange("http://localhost:8080/api") interface Local {{ @GetExchange("/users/{{id}}") User one(long id); }}
@org.springframework.stereotype.Component class Fallback implements Ours {{ public User one(long id) {{}} }}
""")
    assert app.routes() == ["GET /api/users/{id} -> Users.java::Users.one"]
    assert app.requests() == [
        "Clients.java::Local.one -> GET /api/users/{id} (likely)",
        "Clients.java::Ours.one -> GET /api/users/{id} (possible)",
    ]


def test_editing_a_constant_or_an_inherited_mapping_equals_a_rebuild(wire):
    base = WEB + "@RequestMapping(Paths.ROOT) abstract class Base { @%sMapping void all() {} }"
    app = wire(f"""
#- Paths.java
class Paths {{ static final String ROOT = "/a"; }}
#- Base.java
{base % "Get"}
#- Pets.java
{WEB} @RestController class Pets extends Base {{}}
""")
    edits = [
        ("Paths.java", 'class Paths { static final String ROOT = "/b"; }', "GET"),
        ("Base.java", base % "Put", "PUT"),
    ]
    for path, text, method in edits:
        app.project.write(path, text)
        app.project.update()
        assert app.routes() == [f"{method} /b -> Base.java::Base.all"]
        assert app.project.dump() == app.project.rebuilt().dump()


def test_routes_that_differ_only_in_a_condition_are_both_possible(wire):
    app = wire(f"""
#- Forms.java
{WEB}
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
@RestController class Forms {{
    @PostMapping(path = "/form", params = "save") void save() {{}}
    @PostMapping(path = "/form", params = "cancel") void cancel() {{}}
    void send() {{ post("/form").param("cancel", ""); }}
}}
""")
    assert app.requests() == [
        "Forms.java::Forms.send -> POST /form (possible)",
        "Forms.java::Forms.send -> POST /form#2 (possible)",
    ]


def test_functional_endpoints(wire):
    app = wire("""
#- Routes.java
import static org.springframework.web.reactive.function.server.RequestPredicates.*;
import static org.springframework.web.reactive.function.server.RouterFunctions.*;
import org.springframework.web.reactive.function.server.RouterFunction;
class Pets { void list() {} void one() {} void add() {} void remove() {} void check() {} }
class Routes {
    RouterFunction<ServerResponse> built(Pets pets) {
        return route()
            .GET("/ping", request -> ok())
            .path("/pets", outer -> outer
                .nest(accept(JSON), inner -> inner.GET("/{id}", pets::one).GET(pets::list))
                .POST("", contentType(JSON), pets::add))
            .filter(pets::check)
            .build();
    }
    RouterFunction<ServerResponse> nested(Pets pets) { return nest(path("/v1"), old(pets)); }
    private RouterFunction<ServerResponse> old(Pets pets) {
        return route(GET("/pets").and(accept(JSON)), pets::list).andRoute(DELETE("/pets/{id}"), pets::remove);
    }
}
""")
    assert app.routes(steps=True) == [
        "DELETE /v1/pets/{id} -> Routes.java::Pets.remove",
        "GET /pets -> Routes.java::Pets.list after check",
        "GET /pets/{id} -> Routes.java::Pets.one after check",
        "GET /ping -> Routes.java::Routes.built.GET /ping handler after check",
        "GET /v1/pets -> Routes.java::Pets.list",
        "POST /pets -> Routes.java::Pets.add after check",
    ]


def test_mappings_of_a_generated_interface_are_unknown(wire):
    app = wire(f"""
#- Owners.java
{WEB}
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import generated.OwnersApi;
@RestController @RequestMapping("/api") class Owners implements OwnersApi {{
    @Override public void listOwners() {{}}
    void helper() {{ get("/api/owners"); }}
}}
""")
    assert app.routes() == ["* /api/{?listOwners} -> Owners.java::Owners.listOwners"]
    assert app.requests() == ["Owners.java::Owners.helper -> * /api/{?listOwners} (possible)"]

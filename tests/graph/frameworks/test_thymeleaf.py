import pytest

PETS = """
#- Pets.java
import org.springframework.web.bind.annotation.*;
@RestController @RequestMapping("/pets") class Pets {
    @GetMapping void list() {}
    @PostMapping void add() {}
    @GetMapping("/{id}") void one() {}
    @DeleteMapping("/{id}") void remove() {}
}
"""


@pytest.mark.parametrize(
    ("markup", "routes"),
    [
        ('<a href="/pets/1" th:href="@{/pets(page=${n + 1}, q=${f(x)})}">', ["GET /pets"]),
        ('<a th:href="@{/pets/{id}(id=${pet.id})}">', ["GET /pets/{id}"]),
        ("<a th:href=\"@{'/pets/' + ${pet.id}}\">", ["GET /pets/{id}"]),
        ('<a th:href="@{|/pets/${pet.id}|}">', ["GET /pets/{id}"]),
        ('<a data-th-href="@{/pets/__${pet.id}__}">', ["GET /pets/{id}"]),
        ('<a th:href="@{/pets/} + ${pet.id}">', ["GET /pets/{id}"]),
        ('<a th:href="${all} ? @{/pets} : @{/pets/1}">', ["GET /pets", "GET /pets/{id}"]),
        ('<form th:action="@{/pets}" method="post"></form>', ["POST /pets"]),
        ('<form th:action="@{/pets/1}" method="post" th:method="delete">', ["DELETE /pets/{id}"]),
        ('<form th:action="@{/pets/1}" method="post"><input name="_method" value="delete">', ["DELETE /pets/{id}"]),
        ('<form method="post"><button th:formaction="@{/pets}"></form>', ["POST /pets"]),
        ('<button th:hx-delete="@{/pets/1}">', ["DELETE /pets/{id}"]),
        ('<script th:inline="javascript">const url = /*[[@{/pets}]]*/ "";</script>', ["GET /pets (likely)"]),
        ('<a th:href="@{https://example.com/pets}"><a th:href="@{pets}"><a th:href="${url}">', []),
        ('<p th:text="a"><!-- <a th:href="@{/pets}"> -->', []),
    ],
)
def test_links_and_forms(wire, markup, routes):
    app = wire(f"{PETS}#- templates/page.html\n{markup}\n")
    assert [line.partition(" -> ")[2] for line in app.requests()] == routes


def test_fragments_and_layouts(wire):
    app = wire("""
#- templates/page.html
<html layout:decorate="~{layout}">
<div th:replace="~{parts/card :: card(~{::body}, ~{parts/icon :: star}, 'other')}"></div>
<div th:insert="parts/menu :: menu"></div>
<div th:include="${admin} ? ~{parts/admin} : _"></div>
<div th:replace="~{:: other}"></div><div th:replace="${other}"></div>
#- templates/layout.html
#- templates/other.html
#- templates/parts/admin.html
#- templates/parts/card.html
#- templates/parts/icon.html
#- templates/parts/menu.html
""")
    names = ["layout", "parts/admin", "parts/card", "parts/icon", "parts/menu"]
    assert app.renders() == [f"templates/page.html -> templates/{name}.html" for name in names]


def test_jsp(wire):
    app = wire(f"""{PETS}
#- web/WEB-INF/views/page.jsp
<%@ taglib prefix="ui" tagdir="/WEB-INF/tags" %>
<%@ include file="head.jsp" %><%-- <jsp:include page="other.jsp"/> --%>
<ui:layout><spring:url value="/pets/{{id}}" var="url"/><jsp:include page="/WEB-INF/views/foot.jsp"/></ui:layout>
#- web/WEB-INF/views/head.jsp
#- web/WEB-INF/views/foot.jsp
#- web/WEB-INF/views/other.jsp
#- web/WEB-INF/tags/layout.tag
""")
    assert [line.partition("-> web/WEB-INF/")[2] for line in app.renders()] == [
        "tags/layout.tag (likely)",
        "views/foot.jsp",
        "views/head.jsp",
    ]
    assert app.requests() == ["web/WEB-INF/views/page.jsp -> GET /pets/{id} (likely)"]

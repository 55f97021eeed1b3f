import pytest

from synapses_graph.frameworks.templates.twig import FRAMEWORK
from synapses_graph.wiring.rows import RenderRow
from synapses_graph.wiring.strings import with_holes_shown

MODELS = r"""
#- src/Models.php
<?php
namespace App;
class Author { public string $name; function isActive() {} }
class Post {
    private $title;
    function getTitle() {}
    /** @return Author[] */ function getAuthors() {}
    function wordCount() {}
}
"""


def in_templates(app):
    return [line.replace("src/Models.php::", "").removeprefix("templates/") for line in app.uses() if ".twig:" in line]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{% extends ajax ? 'a.twig' : layout ?? 'b.twig' %}", ["a.twig", "b.twig"]),
        ("{% include 'rows/' ~ (wide ? 'a' : 'b') ~ '.twig' %}", ["rows/a.twig", "rows/b.twig"]),
        ("{{ include('a.twig', {x: {y: 1}}) ~ source(\"b/#{kind}.svg\") }}", ["a.twig", "b/{?kind}.svg"]),
        ("{% form_theme form 'a.twig' %}{{ page.include('b') }}{# {{ include('c.twig') }} #}", ["a.twig"]),
    ],
)
def test_templates_that_are_loaded(template, expected):
    rows = [row for row in FRAMEWORK.scan_text("page.twig", template) if isinstance(row, RenderRow)]
    assert sorted({with_holes_shown(name) for row in rows for name in row.names}) == expected


def test_variables_lead_to_getters_and_properties(wire):
    app = wire(
        MODELS
        + r"""
#- src/Blog.php
<?php
use Symfony\Bridge\Twig\Attribute\Template;
class Blog extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    function show(App\Post $post) { return $this->render('show.html.twig', ['item' => $post]); }
    #[Template('count.html.twig')]
    function count(App\Post $post) { return ['item' => $post]; }
}
#- templates/show.html.twig
{{ "#{item.title}" }}
{% for key, writer in item.authors|filter(a => a.active) %}
{{ include('writer.html.twig', {who: writer}) }}{{ key.name }}{% endfor %}
#- templates/writer.html.twig
{{ who?.name }}{{ other.name }}
#- templates/count.html.twig
{% for n in 1..item.wordCount %}{% endfor %}
#- templates/hinted.html.twig
{# @var x \App\Author #}{{ x.name }}
"""
    )
    assert in_templates(app) == [
        "count.html.twig:1 -> Post.wordCount",
        "hinted.html.twig:1 -> Author.name",
        "show.html.twig:1 -> Post.getTitle",
        "show.html.twig:1 -> Post.title (likely)",
        "show.html.twig:2 -> Author.isActive",
        "show.html.twig:2 -> Post.getAuthors",
        "writer.html.twig:1 -> Author.name",
    ]


def test_functions_filters_constants_and_components_are_the_projects(wire):
    app = wire(
        MODELS
        + r"""
#- src/Twig.php
<?php
namespace App\Twig\Components;
use Twig\{TwigFilter, TwigFunction, Attribute\AsTwigTest};
class Extension {
    const MAX = 3;
    function getFilters() { return [new TwigFilter('price', $this->price(...))]; }
    function getFunctions() { return [new TwigFunction('boss', [self::class, 'findBoss'])]; }
    function price() {}
    function findBoss(): \App\Author {}
    #[AsTwigTest('odd_one')] function isOdd() {}
}
#[\Symfony\UX\TwigComponent\Attribute\AsTwigComponent]
class Card { public \App\Post $post; function getSize() {} }
#- templates/page.html.twig
{{ 3|price }}{{ price }}{{ 3 is odd_one }}
{{ boss().name }}{{ constant('App\\Twig\\Components\\Extension::MAX') }}
<twig:Card :post="p" class="wide" />
#- templates/components/Card.html.twig
{{ post.wordCount }}{{ this.size }}
"""
    )
    assert [line.replace("src/Twig.php::", "") for line in in_templates(app)] == [
        "components/Card.html.twig:1 -> Post.wordCount",
        "components/Card.html.twig:1 -> Card.getSize",
        "page.html.twig:1 -> Extension.isOdd",
        "page.html.twig:1 -> Extension.price",
        "page.html.twig:2 -> Author.name (likely)",
        "page.html.twig:2 -> Extension",
        "page.html.twig:2 -> Extension.MAX",
        "page.html.twig:2 -> Extension.findBoss",
        "page.html.twig:3 -> Card",
        "page.html.twig:3 -> Card.post",
    ]


def test_an_embed_or_a_set_hides_the_variable_that_was_rendered(wire):
    app = wire(r"""
#- Pages.php
<?php
class Book { function getName() {} }
class Author { function getName() {} }
class Pages extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    function show(Book $a, Author $b) { return $this->render('page.twig', ['a' => $a, 'b' => $b]); }
}
#- templates/page.twig
{% embed 'card.twig' with {a: b} only %}{% block body %}{{ a.name }}{% endblock %}{% endembed %}
{{ a.name }}
{% set a, c = other(), 1 %}{% set b %}text{% endset %}{{ a.name }}{{ b.name }}
""")
    uses = [use for use in app.uses() if use.startswith("templates")]
    assert [f"{use.partition(' ')[0]} {use.rpartition('::')[2]}" for use in uses] == [
        "templates/page.twig:1 Author.getName",
        "templates/page.twig:2 Book.getName",
    ]


def test_namespaces_lead_to_folders_and_bundles(wire):
    app = wire(r"""
#- config/packages/twig.yaml
twig:
  paths: { '%kernel.project_dir%/mails': mail }
#- src/ShopBundle.php
<?php
class ShopBundle extends Bundle {}
#- src/Resources/views/cart.twig
#- mails/base.twig
#- templates/base.twig
#- templates/bundles/ShopBundle/cart.twig
{% extends '@!Shop/cart.twig' %}
#- templates/page.twig
{% extends '@mail/base.twig' %}{% include '@Shop/cart.twig' %}{% include '@Vendor/base.twig' %}
""")
    assert app.renders() == [
        "templates/bundles/ShopBundle/cart.twig -> src/Resources/views/cart.twig",
        "templates/page.twig -> mails/base.twig",
        "templates/page.twig -> templates/bundles/ShopBundle/cart.twig (likely)",
    ]


@pytest.mark.parametrize(
    ("members", "broken"),
    [
        ("private $draft; function isDraft() {}", ["Post.php"]),
        ("public $draft;", ["Post.php"]),
        ("private $draft; function setDraft($draft) {}", ["Post.php", "PostType.php", "templates/post.html.twig"]),
    ],
)
def test_a_removed_getter_breaks_a_template_only_if_nothing_takes_its_place(project, members, broken):
    project.load(r"""
#- Post.php
<?php
class Post {
    private $draft; function getDraft() {}
}
class Pages extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    function show(Post $post) { $post->getDraft(); return $this->render('post.html.twig', ['post' => $post]); }
}
#- PostType.php
<?php
use Symfony\Component\Form\{AbstractType, FormBuilderInterface};
class PostType extends AbstractType {
    function buildForm(FormBuilderInterface $builder) { $builder->add('draft'); }
    function configureOptions($resolver) { $resolver->setDefaults(['data_class' => Post::class]); }
}
#- templates/post.html.twig
{{ post.draft }}
""").commit()
    text = (project.root / "Post.php").read_text()
    project.write("Post.php", text.replace("private $draft; function getDraft() {}", members))
    assert sorted({item["path"] for item in project.impact().data["broken"]}) == broken

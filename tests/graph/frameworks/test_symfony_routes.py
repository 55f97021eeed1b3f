CONTROLLER = r"""
#- src/Controller/Admin/PostController.php
<?php
namespace App\Controller\Admin;
use Symfony\Component\HttpFoundation\Request;
use Symfony\Component\Routing\Attribute\Route;
use Symfony\Component\Security\Http\Attribute\IsGranted;
#[Route('/posts', name: 'post_'), IsGranted('ROLE_ADMIN')]
class PostController {
    #[Route('/{page<\d+>}', name: 'list', methods: [Request::METHOD_GET])]
    public function list(int $page = 1) {}
    #[Route(path: '/{slug:post}/edit', methods: ['GET', 'POST'])]
    public function editAction() {}
}
"""
POSTS = "src/Controller/Admin/PostController.php::PostController"


def test_attributes_have_the_prefixes_of_their_class_and_of_the_last_import(wire):
    app = wire(
        CONTROLLER
        + r"""
#- src/Controller/Pages.php
<?php
namespace App\Controller;
use Symfony\Component\Routing\Attribute\Route;
abstract class BaseController { #[Route('/ping', name: 'ping')] public function ping() {} }
#[Route('/shop', name: 'shop_')]
class ShopController extends BaseController {}
#[Route(['en' => '/about', 'nl' => '/over'], name: 'about')]
class About { public function __invoke() {} }
class Other { #[\Acme\Route('/other')] public function other() {} }
#- config/routes.yaml
all: { resource: ../src/Controller/, type: attribute }
admin: { resource: '../src/Controller/{Admin,Staff}/', type: attribute, prefix: '%admin.path%' }
api: { resource: ., type: api_platform, prefix: /api }
#- config/services.yaml
parameters: { admin.path: /backend }
"""
    )
    assert app.routes(names=True, steps=True) == [
        "* /about -> src/Controller/Pages.php::About.__invoke named about.en",
        "* /over -> src/Controller/Pages.php::About.__invoke named about.nl",
        "* /shop/ping -> src/Controller/Pages.php::BaseController.ping named shop_ping",
        f"GET /backend/posts/{{page}} -> {POSTS}.list named post_list after IsGranted",
        f"GET /backend/posts/{{slug}}/edit -> {POSTS}.editAction named post_app_admin_post_edit after IsGranted",
        f"POST /backend/posts/{{slug}}/edit -> {POSTS}.editAction named post_app_admin_post_edit after IsGranted",
    ]


def test_annotations_are_read_as_attributes_are(wire):
    app = wire(r"""
#- src/ShopBundle/ShopBundle.php
<?php
class ShopBundle extends Bundle {}
#- src/ShopBundle/Controller/CartController.php
<?php
namespace ShopBundle\Controller;
use Symfony\Component\Routing\Annotation\Route;
/** @Route("/cart") */
class CartController {
    const NAME = 'cart_item';
    /**
     * Write to me@Route("/no").
     * @Route(
     *     "/{id}", name=CartController::NAME, requirements={"id": "\d+"},
     *     methods={"PUT"}
     * )
     * @Route("/", methods="GET")
     */
    public function itemAction() {}
    /** @Route("/cut", methods={"GET" */
    public function cut() {}
}
#- app/config/routing.yml
shop: { resource: "@ShopBundle/Controller/", type: annotation, prefix: /shop }
""")
    cart = "src/ShopBundle/Controller/CartController.php::CartController"
    assert app.routes(names=True) == [
        f"GET /shop/cart/ -> {cart}.itemAction named shop_cart_item",
        f"GET /shop/cart/cut -> {cart}.cut named shop_cart_cut",
        f"PUT /shop/cart/{{id}} -> {cart}.itemAction named cart_item",
    ]


def test_route_files_import_one_another_in_any_format(wire):
    app = wire(r"""
#- src/Shop.php
<?php
namespace App;
class Shop { function show() {} function __invoke() {} }
#- config/services.yaml
services:
  app.shop: { class: App\Shop }
#- config/routes.yaml
home: { path: /, controller: App\Shop, defaults: { slug: - } }
when@dev:
  more: { resource: more/routes.php, prefix: { en: /en, nl: /nl }, name_prefix: more_ }
#- config/more/routes.php
<?php
use Symfony\Component\Routing\Loader\Configurator\RoutingConfigurator;
return function (RoutingConfigurator $routes) {
    $routes->import('items.xml')->prefix('/items', false)->methods(['GET']);
    $cart = $routes->collection('cart_')->prefix('/cart');
    $cart->add('show', '/{id}')->controller([App\Shop::class, 'show'])->methods(['POST']);
};
#- config/more/items.xml
<routes xmlns="http://symfony.com/schema/routing">
  <route id="items" path="/"><default key="_controller">app.shop::show</default></route>
</routes>
#- config/routes/list.php
<?php
namespace Symfony\Component\Routing\Loader\Configurator;
return Routes::config(['listed' => ['path' => '/listed', 'controller' => [\App\Shop::class, 'show']]]);
#- web/routes.yaml
page: { path: /not-symfony }
""")
    assert app.routes(names=True) == [
        "* / -> src/Shop.php::Shop.__invoke named home",
        "* /listed -> src/Shop.php::Shop.show named listed",
        "GET /en/items -> src/Shop.php::Shop.show named more_items.en",
        "GET /nl/items -> src/Shop.php::Shop.show named more_items.nl",
        "POST /en/cart/{id} -> src/Shop.php::Shop.show named more_cart_show.en",
        "POST /nl/cart/{id} -> src/Shop.php::Shop.show named more_cart_show.nl",
    ]


def test_names_and_urls_reach_their_routes(wire):
    app = wire(
        CONTROLLER
        + r"""
#- src/Links.php
<?php
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\Routing\RouterInterface;
class Links extends AbstractController {
    function back() { return $this->redirectToRoute('post_list'); }
    function mail(RouterInterface $urls) { return $urls->generate('App\Controller\Admin\PostController::list'); }
    function other($tokens, $http) { $tokens->generate('post_list'); $http->request('GET', '/posts'); }
}
#- tests/PostTest.php
<?php
class PostTest extends \Symfony\Bundle\FrameworkBundle\Test\WebTestCase {
    function testDefaultPage() { static::createClient()->request('GET', '/posts'); }
    function testEdit() { $this->client->jsonRequest('POST', "/posts/$slug/edit"); }
    function testRequirement() { static::createClient()->request('GET', '/posts/word'); }
}
#- templates/edit.html.twig
<form method="post" action="{{ path('post_app_admin_post_edit', {slug: s}) }}">{{ url(a ? 'post_list' : b) }}</form>
"""
    )
    assert app.requests() == [
        "src/Links.php::Links.back -> GET /posts/{page}",
        "src/Links.php::Links.mail -> GET /posts/{page}",
        "templates/edit.html.twig -> GET /posts/{page}",
        "templates/edit.html.twig -> POST /posts/{slug}/edit",
        "tests/PostTest.php::PostTest.testDefaultPage -> GET /posts/{page}",
        "tests/PostTest.php::PostTest.testEdit -> POST /posts/{slug}/edit (likely)",
    ]


def test_update_follows_an_import_and_a_parameter(wire):
    app = wire(CONTROLLER)
    for path, text, prefix in [
        ("config/routes.yaml", "all: { resource: routing.controllers, prefix: '/%base%' }\n", "/{?base}"),
        ("config/services.yaml", "parameters: { base: v1 }\n", "/v1"),
        ("config/routes.yaml", "all: { resource: ../src/Other/, type: attribute, prefix: /x }\n", ""),
    ]:
        app.project.write(path, text)
        assert f"GET {prefix}/posts/{{page}} -> {POSTS}.list" in app.routes()
        assert app.project.dump() == app.project.rebuilt().dump()

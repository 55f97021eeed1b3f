def calls(app):
    return [line.replace("app.php::", "") for line in app.edges("calls")]


def test_events_and_messages_reach_their_receivers(wire):
    app = wire(r"""
#- app.php
<?php
namespace App;
use Symfony\Component\EventDispatcher\{Attribute\AsEventListener, EventSubscriberInterface};
use Symfony\Component\Messenger\{Attribute\AsMessageHandler, MessageBusInterface};
class Paid { const NAME = 'order.paid'; }
class Subscriber implements EventSubscriberInterface {
    static function getSubscribedEvents() { return [Paid::NAME => [['byName', 5]], Paid::class => 'byClass']; }
    function byName() {}
    function byClass() {}
    #[AsEventListener] function byType(Paid $event) {}
    function onOrderPaid() {}
}
#[AsMessageHandler] class Handler { function __invoke(Paid $message) {} }
function named(\Psr\EventDispatcher\EventDispatcherInterface $events) { $events->dispatch(new Paid, Paid::NAME); }
function typed(\Psr\EventDispatcher\EventDispatcherInterface $events, Paid $paid) { $events->dispatch($paid); }
function queued(MessageBusInterface $bus, Paid $paid) { $bus->dispatch($paid); }
#- config/services.yaml
services:
  App\Subscriber:
    tags: [{ name: kernel.event_listener, event: order.paid }]
""")
    assert [line for line in calls(app) if "-> Paid" not in line] == [
        "named -> Subscriber.byName (likely)",
        "named -> Subscriber.onOrderPaid (likely)",
        "queued -> Handler.__invoke (likely)",
        "typed -> Subscriber.byClass (likely)",
        "typed -> Subscriber.byType (likely)",
        "config/services.yaml -> Subscriber.onOrderPaid",
    ]
    assert "app.php::Handler.__invoke: Symfony Messenger" in app.entry_points()


def test_commands_and_voters_are_reached_by_name(wire):
    app = wire(r"""
#- app.php
<?php
use Symfony\Component\Console\{Application, Attribute\AsCommand, Command\Command};
use Symfony\Component\Security\{Core\Authorization\Voter\Voter, Http\Attribute\IsGranted};
#[AsCommand('app:sync')] class Sync { function __invoke() {} }
class Purge extends Command { function configure() { $this->setName('app:purge'); } function execute() {} }
class Post {}
class PostVoter extends Voter { const EDIT = 'edit'; function voteOnAttribute() {} function helper() {} }
class UserVoter extends Voter { const EDIT = 'edit'; function voteOnAttribute() {} }
class Pages {
    #[IsGranted('edit', subject: 'post')] function edit(Post $post) {}
    function run(Application $console, $users) { $console->find('app:purge'); $users->find('app:sync'); }
}
""")
    assert calls(app) == ["Pages.edit -> PostVoter.voteOnAttribute (likely)", "Pages.run -> Purge.execute"]
    assert [line.removeprefix("app.php::") for line in app.entry_points()] == [
        "PostVoter.voteOnAttribute: Symfony's security",
        "Purge.configure: Symfony's console",
        "Purge.execute: Symfony's console",
        "Sync.__invoke: Symfony's console",
        "UserVoter.voteOnAttribute: Symfony's security",
    ]


def test_services_name_classes_and_methods(wire):
    app = wire(r"""
#- app.php
<?php
namespace App;
class Mailer { const PORT = 1; function setLog() {} function setHost() {} static function make() {} }
#- config/services.yaml
services:
  # App\Mailer is built here.
  mailer:
    class: App\Mailer
    calls:
      - setLog: [!php/const App\Mailer::PORT]
  other: { factory: ['@mailer', make] }
#- config/more.xml
<container xmlns="http://symfony.com/schema/dic/services">
  <service id="second" alias="mailer"><call method="setHost"/></service>
</container>
""")
    assert [line.replace("app.php::", "") for line in app.uses()] == [
        "config/more.xml:2 -> Mailer.setHost",
        "config/services.yaml:4 -> Mailer",
        "config/services.yaml:6 -> Mailer",
        "config/services.yaml:6 -> Mailer.PORT",
        "config/services.yaml:6 -> Mailer.setLog",
        "config/services.yaml:7 -> Mailer.make",
    ]


def test_parameters_variables_and_texts_are_settings(wire):
    app = wire(r"""
#- config/services.yaml
parameters:
  app.size: '%env(int:PAGE_SIZE)%'
framework: { size: '%app.size%' }  # Not %app.size% again,
# nor %env(UNUSED_ONE)%.
#- translations/messages+intl-icu.en.xlf
<xliff><trans-unit id="1"><source>post.title</source><target>Title</target></trans-unit></xliff>
#- app.php
<?php
use Symfony\Component\DependencyInjection\Attribute\Autowire;
function a(#[Autowire(env: 'int:PAGE_SIZE')] $size) { return ['label' => 'post.title']; }
function b($query) { $query->getParameter('app.size'); return ['%app.size%' => 1]; }
function c($container) { return $container->getParameter('app.size'); }
#- templates/a.twig
{{ 'post.title'|trans }}
""")
    text = "translations/messages+intl-icu.en.xlf::post.title"
    assert app.symbols("setting") == ["app.php::PAGE_SIZE:3", "config/services.yaml::app.size:2", f"{text}:1"]
    assert app.uses() == [
        "app.php:3 -> app.php::PAGE_SIZE",
        f"app.php:3 -> {text}",
        "app.php:5 -> config/services.yaml::app.size",
        "config/services.yaml:2 -> app.php::PAGE_SIZE",
        "config/services.yaml:3 -> config/services.yaml::app.size",
        f"templates/a.twig:1 -> {text}",
    ]

<?php
// Print an application's routes as JSON lines, by running its route files through the real Illuminate router.
//
//   php laravel_routes.php ROOT FILE[:PREFIX[:NAMESPACE]]...
//
// The application is not started, so the arguments say how its provider or bootstrap/app.php mounts each file.
// Any class but the framework's is a stand-in, which has the real class's plain constants and answers every call with
// true. So every condition holds, and a package's own routing method declares nothing.

require 'Illuminate/autoload.php';

use Illuminate\Support\Facades\Facade;

error_reporting(E_ERROR);
$root = realpath($argv[1]);

class StandIn
{
    public function __invoke() {}
    public function __call($name, $arguments) { return true; }
    public static function __callStatic($name, $arguments) { return true; }
}

class TolerantRoute extends Illuminate\Routing\Route
{
    public function __call($method, $parameters) { return $this; }
}

class TolerantRouter extends Illuminate\Routing\Router
{
    public function newRoute($methods, $uri, $action)
    {
        return (new TolerantRoute($methods, $uri, $action))->setRouter($this)->setContainer($this->container);
    }

    public function __call($method, $parameters)
    {
        try {
            return parent::__call($method, $parameters);
        } catch (InvalidArgumentException) {
            fwrite(STDERR, "Route::$method is not the framework's\n");
            return $this;
        }
    }
}

class EveryFlagOn extends Illuminate\Config\Repository
{
    public function get($key, $default = null) { return parent::get($key, $default ?? true); }
}

function constantsOf(string $class, string $root): string
{
    $folders = json_decode(file_get_contents("$root/composer.json"), true)['autoload']['psr-4'];
    foreach ($folders as $prefix => $folder) {
        $path = "$root/$folder/" . strtr(substr($class, strlen($prefix)), '\\', '/') . '.php';
        if (str_starts_with($class, $prefix) && is_file($path)) {
            preg_match_all('/const (?:\w+ )?(\w+ *= *\'[^\']*\';)/', file_get_contents($path), $found);
            return implode(' ', array_map(fn ($constant) => "const $constant", $found[1]));
        }
    }
    return '';
}

spl_autoload_register(function (string $class) use ($root) {
    if (class_exists($facade = "Illuminate\\Support\\Facades\\$class", !str_contains($class, '\\'))) {
        class_alias($facade, $class);
    } elseif (preg_match('/^(?!Illuminate|Symfony)(?:([\w\\\\]+)\\\\)?(\w+)$/', $class, $name)) {
        eval("namespace $name[1] { class $name[2] extends \\StandIn { " . constantsOf($class, $root) . ' } }');
    }
});
eval('namespace Safe { function define($name, $value) { return \define($name, $value); } }');

// Newer versions have this option, which does not change the table.
Illuminate\Routing\PendingResourceRegistration::macro('withTrashed', fn () => $this);

$app = new Illuminate\Foundation\Application($root);
$app->instance('config', new EveryFlagOn());
$app->instance('router', $router = new TolerantRouter($app['events'], $app));
Facade::setFacadeApplication($app);

foreach (array_slice($argv, 2) as $mount) {
    [$file, $prefix, $namespace] = explode(':', "$mount::");
    $router->group(array_filter(['prefix' => $prefix, 'namespace' => $namespace]), "$root/$file");
}
foreach ($router->getRoutes() as $route) {
    $takesAny = !array_diff($router::$verbs, $route->methods());
    foreach ($takesAny ? ['*'] : array_diff($route->methods(), ['HEAD']) as $method) {
        $row = ['method' => $method, 'uri' => $route->uri(), 'name' => $route->getName()];
        $row += ['action' => ltrim($route->getActionName(), '\\'), 'middleware' => $route->middleware()];
        echo json_encode($row, JSON_UNESCAPED_SLASHES), "\n";
    }
}

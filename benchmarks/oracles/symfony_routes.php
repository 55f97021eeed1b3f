<?php
// Print an application's routes as JSON, as Symfony's own loaders read them. The application is not started.
//
//     php symfony_routes.php LIBRARIES APPLICATION ROUTE_FILE_GLOB...
//
// LIBRARIES has the folder Symfony/, as src/ of symfony/symfony and Debian's /usr/share/php do. The globs are those
// that the kernel imports, in its order. A dependency's class is replaced by an empty one, and its routes are left out.

use Symfony\Bundle\FrameworkBundle\Routing as Framework;
use Symfony\Component\Config\FileLocator;
use Symfony\Component\Config\Loader\{DelegatingLoader, Loader, LoaderResolver};
use Symfony\Component\Routing\{Loader as Loaders, RouteCollection};
use Symfony\Component\Yaml\Yaml;

error_reporting(E_ALL & ~E_DEPRECATED);
[$libraries, $root] = [$argv[1], realpath($argv[2])];
$namespaces = json_decode(file_get_contents("$root/composer.json"), true)['autoload']['psr-4'];
set_include_path($libraries);

function kindOf(string $name): string
{
    global $loading;
    $source = $loading ? file_get_contents(end($loading)) : '';
    if (preg_match("/^[ \t]+use [^;(]*\b$name\b/m", $source)) {
        return 'trait';
    }

    return preg_match("/(implements|^interface \w+ extends)[^{]*\b$name\b/m", $source) ? 'interface' : 'class';
}

$loading = [];
spl_autoload_register(function (string $class) use ($libraries, $root, $namespaces, &$loading) {
    $files = [];
    foreach ($namespaces as $prefix => $folder) {
        if (str_starts_with($class, $prefix)) {
            $files[] = "$root/$folder/".strtr(substr($class, strlen($prefix)), '\\', '/').'.php';
        }
    }
    $isRouter = '/^(Symfony\\\\(Component\\\\(Routing|Config|Yaml|Finder|HttpFoundation)|Bundle\\\\\w+\\\\Routing)|Doctrine\\\\Common)\b/';
    $files[] = preg_match($isRouter, $class) ? "$libraries/".strtr($class, '\\', '/').'.php' : '';
    if ($file = current(array_filter($files, 'is_file'))) {
        $loading[] = $file;
        require_once $file;
        array_pop($loading);
    } elseif ($loading && $end = strrpos($class, '\\')) {
        $name = substr($class, $end + 1);
        eval('namespace '.substr($class, 0, $end).'; '.kindOf($name)." $name {}");
    }
});
function trigger_deprecation(): void
{
}

if (class_exists(Framework\AttributeRouteControllerLoader::class)) {
    $classes = new Framework\AttributeRouteControllerLoader('dev');
    $loaders = [Loaders\AttributeDirectoryLoader::class, Loaders\AttributeFileLoader::class];
} else {
    $parser = new Doctrine\Common\Annotations\DocParser();
    $parser->setIgnoreNotImportedAnnotations(true);
    $classes = new Framework\AnnotatedRouteControllerLoader(new Doctrine\Common\Annotations\AnnotationReader($parser), 'dev');
    $loaders = [Loaders\AnnotationDirectoryLoader::class, Loaders\AnnotationFileLoader::class];
}

// The kernel and the container would serve these resources.
final class ApplicationLoader extends Loader
{
    public function supports($resource, ?string $type = null): bool
    {
        $isOwnType = !in_array($type, [null, 'attribute', 'annotation', 'directory', 'glob', 'yaml', 'xml', 'php'], true);

        return $isOwnType || 'routing.controllers' === $resource;
    }

    public function load($resource, ?string $type = null): RouteCollection
    {
        global $root;

        return 'routing.controllers' === $resource ? $this->import("$root/src/Controller/", 'attribute') : new RouteCollection();
    }
}

// The kernel would find a bundle's files. Those of a dependency are absent.
final class BundleLocator extends FileLocator
{
    public function locate(string $name, ?string $currentPath = null, bool $first = true): string|array
    {
        global $root;
        if (preg_match('/^@(\w+)(.*)/', $name, $parts) && $bundles = glob("$root/src/{,*/,*/*/}$parts[1].php", GLOB_BRACE)) {
            $name = dirname($bundles[0]).$parts[2];
        }

        return preg_match('/^@|vendor\//', $name) ? 'a.dependency' : parent::locate($name, $currentPath, $first);
    }
}

final class DependencyYamlLoader extends Loaders\YamlFileLoader
{
    public function import($resource, ?string $type = null, bool $ignoreErrors = false, ?string $sourceResource = null, $exclude = null): mixed
    {
        $isAbsent = is_string($resource) && preg_match('/^@|vendor\//', $resource) && 'a.dependency' === $this->locator->locate($resource);

        return $isAbsent ? new RouteCollection() : parent::import($resource, $type, $ignoreErrors, $sourceResource, $exclude);
    }
}

$locator = new BundleLocator();
$loader = new DelegatingLoader(new LoaderResolver([
    new ApplicationLoader(),
    ...array_map(fn ($class) => new $class($locator, 'dev'), [
        DependencyYamlLoader::class, Loaders\XmlFileLoader::class, Loaders\PhpFileLoader::class,
        Loaders\GlobFileLoader::class, Loaders\DirectoryLoader::class,
    ]),
    ...class_exists(Loaders\Psr4DirectoryLoader::class) ? [new Loaders\Psr4DirectoryLoader($locator)] : [],
    $classes,
    ...array_map(fn ($class) => new $class($locator, $classes), $loaders),
]));
$collection = new RouteCollection();
foreach (array_slice($argv, 3) as $pattern) {
    foreach (glob("$root/$pattern") as $file) {
        $collection->addCollection($loader->load($file));
    }
}

$parameters = [];
foreach (glob("$root/{,app/}config/{,packages/}*.{yaml,yml}", GLOB_BRACE) as $file) {
    $text = str_replace(['!php/const', '!php/enum'], '', file_get_contents($file));
    foreach (Yaml::parse($text, Yaml::PARSE_CUSTOM_TAGS)['parameters'] ?? [] as $name => $value) {
        $parameters += is_scalar($value) ? ["%$name%" => $value] : [];
    }
}

$routes = [];
foreach ($collection as $name => $route) {
    $controller = $route->getDefault('_controller');
    [$class, $method] = (is_array($controller) ? $controller : explode('::', $controller ?? '')) + [1 => '__invoke'];
    $isOwn = array_filter(array_keys($namespaces), fn ($prefix) => str_starts_with($class, $prefix));
    $handler = $isOwn && method_exists($class, $method) ? new ReflectionMethod($class, $method) : null;
    $routes[] = [
        'name' => (string) $name,
        'methods' => array_values(array_unique($route->getMethods())),
        'pattern' => '/'.ltrim(strtr($route->getPath(), $parameters), '/'),
        'handler' => $handler ? ['path' => substr($handler->getFileName(), strlen($root) + 1), 'name' => $handler->name] : null,
    ];
}
echo json_encode($routes, JSON_UNESCAPED_SLASHES), "\n";

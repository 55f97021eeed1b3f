<?php
// The bootstrap of the test run that php_calls.php starts. It loads classes, and writes what the probes saw.
//
// A call's acceptable targets are the method that ran and each declaration that it overrides or implements, for every
// class that the receiver had. A call that `__call` or `__callStatic` answered is unknown.

final class Probes
{
    private static array $seen = [];

    public static function note(int $site, string $name): void
    {
        self::$seen[$site][$name] = true;
    }

    public static function receiver(int $site, mixed $receiver): mixed
    {
        if (is_object($receiver) || is_string($receiver)) {
            self::$seen[$site][is_object($receiver) ? $receiver::class : $receiver] = true;
        }
        return $receiver;
    }

    public static function write(string $root, array $sites): void
    {
        $output = fopen("$root/calls.jsonl", 'w');
        foreach (self::$seen as $site => $names) {
            [$kind, $path, $line, $name] = $sites[$site];
            $declarations = array_merge(...array_map(fn ($seen) => self::declarations($kind, $seen, $name), array_keys($names)));
            $places = [];
            foreach ($declarations as $declaration) {
                $file = (string) $declaration->getFileName();
                if (str_starts_with($file, "$root/") && is_file($file)) {
                    $place = ['path' => substr($file, strlen($root) + 1), 'line' => $declaration->getStartLine()];
                    $places[implode(':', $place)] = $place;
                }
            }
            ksort($places);
            $target = array_values($places) ?: ($declarations ? 'external' : 'unknown');
            fwrite($output, json_encode(compact('path', 'line', 'name', 'target')) . "\n");
        }
    }

    private static function declarations(string $kind, string $seen, string $name): array
    {
        if ($kind === 'function') {
            return function_exists($seen) ? [new ReflectionFunction($seen)] : [];
        }
        if (!class_exists($seen, false) && !trait_exists($seen, false)) {
            return [];
        }
        $types = self::withAncestors($class = new ReflectionClass($seen));
        if ($kind === 'method') {
            $having = array_filter($types, fn ($type) => $type->hasMethod($name));
            return array_values(array_map(fn ($type) => $type->getMethod($name), $having));
        }
        $types = $name === 'static' ? $types : [$class];
        return [...$types, ...array_filter(array_map(fn ($type) => $type->getConstructor(), $types))];
    }

    private static function withAncestors(ReflectionClass $type): array
    {
        $bases = array_filter([$type->getParentClass(), ...array_values($type->getTraits())]);
        return array_merge([$type], array_values($type->getInterfaces()), ...array_map(self::withAncestors(...), $bases));
    }
}

(function (string $root) {
    ['classes' => $classes, 'sites' => $sites, 'required' => $required] = json_decode(file_get_contents('probes.json'), true);
    spl_autoload_register(fn ($class) => isset($classes[strtolower($class)]) && require_once $classes[strtolower($class)], prepend: true);
    // Debian keeps a library under its namespace, with an autoloader of its own.
    spl_autoload_register(function ($class) {
        for ($folder = strtr($class, '\\', '/'); $folder !== '.' && $folder !== '/'; $folder = dirname($folder)) {
            if ($autoloader = stream_resolve_include_path("$folder/autoload.php")) {
                return require_once $autoloader;
            }
        }
    });
    $process = getmypid();
    register_shutdown_function(fn () => getmypid() === $process && Probes::write($root, $sites));
    foreach ($required as $file) {
        require_once $file;
    }
})(getcwd());

<?php
// This stub says how the project's own objects pass through Symfony's forms, security and container.

interface ContainerInterface {
    /**
     * @template T
     * @param class-string<T> $id
     * @return T
     */
    function get($id) {}
}

/** @template T */
interface FormInterface {
    /** @return $this */ function add() {}
    /** @return $this */ function handleRequest() {}
    /** @return $this */ function submit() {}
    /** @return T */ function getData() {}
    /** @return $this */ function createView() {}
}

/** @template T */
interface FormBuilderInterface {
    /** @return $this */ function add() {}
    /** @return $this */ function remove() {}
    /** @return $this */ function setAction() {}
    /** @return $this */ function setMethod() {}
    /** @return $this */ function addEventListener() {}
    /** @return $this */ function addEventSubscriber() {}
    /** @return FormInterface<T> */ function getForm() {}
}

interface FormFactoryInterface {
    /**
     * @template T
     * @param T $data
     * @return FormInterface<T>
     */
    function create($type, $data) {}
    /**
     * @template T
     * @param T $data
     * @return FormBuilderInterface<T>
     */
    function createBuilder($type, $data) {}
}

interface TokenInterface {}

interface TokenStorageInterface {
    function getToken(): TokenInterface {}
}

class Security {
    function getToken(): TokenInterface {}
}

class AbstractController {
    /** @var ContainerInterface */ public $container;
    /**
     * @template T
     * @param T $data
     * @return FormInterface<T>
     */
    function createForm($type, $data) {}
    /**
     * @template T
     * @param T $data
     * @return FormBuilderInterface<T>
     */
    function createFormBuilder($data) {}
    function getDoctrine(): \Doctrine\Persistence\ManagerRegistry {}
}

class KernelBrowser {
    function getContainer(): ContainerInterface {}
}

class KernelTestCase extends \PHPUnit\Framework\TestCase {
    static function getContainer(): ContainerInterface {}
}

class WebTestCase extends KernelTestCase {
    static function createClient(): KernelBrowser {}
}

// The part of template_uses.cjs that is Svelte's.
const ts = require("typescript");
const { TraceMap, eachMapping } = require("@jridgewell/trace-mapping");
const compiler = require("svelte/compiler");
const { svelte2tsx } = require("svelte2tsx");

const NAMED_DIRECTIVES = ["UseDirective", "TransitionDirective", "AnimateDirective"];

exports.oracle = `svelte ${compiler.VERSION}, svelte2tsx ${require("svelte2tsx/package.json").version}`;

exports.globals = () => ["svelte2tsx/svelte-shims-v4.d.ts", "svelte2tsx/svelte-jsx-v4.d.ts"].map((file) => require.resolve(file));

function usesOf(node, text) {
  if (!node || typeof node !== "object") return [];
  if (node.type === "Identifier") return [{ kind: "name", name: node.name, offset: node.start }, ...usesOf(node.typeAnnotation, text)];
  const uses = [];
  if (NAMED_DIRECTIVES.includes(node.type)) uses.push({ kind: "directive", name: node.name, offset: text.indexOf(":", node.start) + 1 });
  if (node.type === "Component") {
    const tag = node.start + node.name.lastIndexOf(".") + 2;
    uses.push({ kind: "component", name: node.name, offset: tag });
    const snippets = node.fragment.nodes.filter((child) => child.type === "SnippetBlock").map((child) => child.expression);
    for (const { type, name, start } of [...node.attributes, ...snippets]) {
      const isProp = ["Attribute", "BindDirective", "Identifier"].includes(type) && name !== "this";
      if (isProp || type === "OnDirective") uses.push({ kind: isProp ? "prop" : "event", name, offset: start, tag });
    }
  }
  // A snippet's name is its declaration.
  const parts = Object.entries(node).filter(([key]) => key !== "metadata" && !(node.type === "SnippetBlock" && key === "expression"));
  return [...uses, ...parts.flatMap(([, part]) => usesOf(part, text))];
}

exports.translate = (file, text) => {
  const ast = compiler.parse(text.replace(/(?<=<style[^>]*>)[^]*?(?=<\/style>)/g, (css) => css.replace(/./g, " ")), { modern: true });
  const isTsFile = /<script[^>]*lang=["']ts/.test(text);
  const { code, map } = svelte2tsx(text, { filename: file, isTsFile, version: compiler.VERSION, emitJsDoc: true });
  const starts = (lines) => [0, ...[...lines.matchAll(/\n/g)].map((newline) => newline.index + 1)];
  const [sourceLines, generatedLines, toSource, toGenerated] = [starts(text), starts(code), new Map(), new Map()];
  eachMapping(new TraceMap(map), (mapping) => {
    const from = sourceLines[mapping.originalLine - 1] + mapping.originalColumn;
    const to = generatedLines[mapping.generatedLine - 1] + mapping.generatedColumn;
    toSource.set(to, from);
    toGenerated.set(from, [...(toGenerated.get(from) ?? []), to]);
  });
  const uses = new Map(usesOf(ast.fragment, text).map((use) => [`${use.kind} ${use.offset}`, use]));
  return {
    extension: isTsFile ? ".ts" : ".js",
    code,
    scripts: [ast.instance, ast.module].filter(Boolean).map((script) => [script.start, script.end]),
    uses: [...uses.values()],
    toGenerated: (offset) => toGenerated.get(offset) ?? [],
    toSource: (offset) => toSource.get(offset),
  };
};

// A prop is declared by its type, and by the variable that takes it from `$props()`.
exports.declarationOf = (use, type, source, { checker, find }) => {
  const instance = type.getConstructSignatures()[0]?.getReturnType();
  const group = instance?.getProperty(use.kind === "prop" ? "$$prop_def" : "$$events_def") ?? type.getCallSignatures()[0]?.parameters[1];
  const members = group && checker.getTypeOfSymbol(group);
  const symbols = (members?.isUnion() ? members.types : [members]).map((part) => part?.getProperty(use.name)).filter(Boolean);
  const takesProp = (node) =>
    ts.isBindingElement(node) && (node.propertyName ?? node.name).text === use.name && node.parent.parent.initializer?.getText() === "$props()";
  const variable = use.kind === "prop" ? find(source, takesProp)?.name : undefined;
  // A type that extends a library which is not installed is `any`, so its own fields are found by their names.
  const field = variable && !symbols.length ? find(source, (node) => ts.isPropertySignature(node) && node.name.text === use.name)?.name : undefined;
  return { symbols, tokens: [variable && ts.isIdentifier(variable) ? variable : undefined, field] };
};

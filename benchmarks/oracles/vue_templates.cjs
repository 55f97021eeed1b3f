// The part of template_uses.cjs that is Vue's.
const fs = require("fs");
const ts = require("typescript");
const { ElementTypes, NodeTypes } = require("@vue/compiler-core");
const sfc = require("@vue/compiler-sfc");
const core = require("@vue/language-core");
const { generateGlobalTypes } = require("@vue/language-core/lib/codegen/globalTypes");

const options = core.getDefaultCompilerOptions(3.5);
const plugin = core.createVueLanguagePlugin(ts, {}, options, (file) => file);
const BUILT_IN = /^(?:if|else|else-if|for|show|html|text|once|memo|cloak|pre|slot|bind|on|model)$/;
const camel = (name) => name.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());

exports.oracle = `@vue/compiler-sfc ${sfc.version}, @vue/language-core ${require("@vue/language-core/package.json").version}`;

exports.globals = (root) => {
  fs.writeFileSync(`${root}/../vue-global-types.d.ts`, generateGlobalTypes(options));
  return [`${root}/../vue-global-types.d.ts`];
};

// Every word of an expression is listed. Those that the generated code has no identifier for are dropped later.
function wordsOf(expression) {
  const words = [...(expression && !expression.isStatic ? expression.loc.source.matchAll(/[A-Za-z_$][\w$]*/g) : [])];
  return words.map((word) => ({ kind: "name", name: word[0], offset: expression.loc.start.offset + word.index }));
}

function usesOf(node) {
  if (node.type === NodeTypes.INTERPOLATION) return wordsOf(node.content);
  const tag = node.tagType === ElementTypes.COMPONENT && node.tag !== "component" ? node.loc.start.offset + 1 : undefined;
  const uses = tag ? [{ kind: "component", name: node.tag, offset: tag + node.tag.lastIndexOf(".") + 1 }] : [];
  for (const attribute of node.props ?? []) {
    const offset = attribute.loc.start.offset;
    const isDirective = attribute.type === NodeTypes.DIRECTIVE;
    const argument = attribute.arg?.isStatic ? attribute.arg.content : attribute.name === "model" && "modelValue";
    const name = isDirective ? ["bind", "model", "on"].includes(attribute.name) && argument : attribute.name;
    if (tag && name) uses.push({ kind: isDirective && attribute.name === "on" ? "event" : "prop", name, offset, tag: uses[0].offset });
    if (!isDirective) continue;
    if (!BUILT_IN.test(attribute.name)) uses.push({ kind: "directive", name: `v-${attribute.name}`, offset });
    const isShorthand = attribute.name === "bind" && argument && !attribute.exp;
    if (isShorthand) uses.push({ kind: "name", name: camel(argument), offset: attribute.arg.loc.start.offset });
    uses.push(...wordsOf(attribute.arg), ...wordsOf(attribute.exp));
  }
  return [...uses, ...(node.children ?? []).flatMap(usesOf)];
}

exports.translate = (file, text) => {
  const { descriptor } = sfc.parse(text, { filename: file, sourceMap: false });
  const script = plugin.typescript.getServiceScript(plugin.createVirtualCode(file, "vue", ts.ScriptSnapshot.fromString(text), {}));
  const mapped = (from, to, offset) =>
    script.code.mappings.flatMap((mapping) =>
      mapping[from].flatMap((start, n) => (start <= offset && offset < start + Math.max(mapping.lengths[n], 1) ? [mapping[to][n] + offset - start] : [])),
    );
  return {
    extension: script.extension,
    code: script.code.snapshot.getText(0, script.code.snapshot.getLength()),
    scripts: [descriptor.script, descriptor.scriptSetup].filter(Boolean).map(({ loc }) => [loc.start.offset, loc.end.offset]),
    // The translator lets such a template see the script's own names, which Vue does not.
    seesOnlyInstance: Boolean(descriptor.script && !descriptor.scriptSetup),
    uses: descriptor.template?.ast && !descriptor.template.lang ? usesOf(descriptor.template.ast) : [],
    toGenerated: (offset) => mapped("sourceOffsets", "generatedOffsets", offset),
    toSource: (offset) => mapped("generatedOffsets", "sourceOffsets", offset)[0],
  };
};

// The checker says whether a component has a prop or an event. It has no place for those that a string declares.
exports.declarationOf = (use, type, source, { checker, find }) => {
  const name = camel(use.name);
  const instance = type.getConstructSignatures()[0]?.getReturnType();
  const props = instance?.getProperty("$props") ?? type.getCallSignatures()[0]?.parameters[0];
  const key = use.kind === "prop" ? name : `on${name[0].toUpperCase()}${name.slice(1)}`;
  const symbol = props && checker.getNonNullableType(checker.getTypeOfSymbol(props)).getProperty(key);
  if (!symbol) return { tokens: [] };
  const isModel = (node) => {
    const call = ts.isVariableDeclaration(node) && node.initializer;
    if (!call || !ts.isCallExpression(call) || call.expression.getText() !== "defineModel") return false;
    const model = call.arguments[0] && ts.isStringLiteralLike(call.arguments[0]) ? camel(call.arguments[0].text) : "modelValue";
    return name === (use.kind === "prop" ? model : `update:${model}`);
  };
  const declares = use.kind === "prop" ? /^(?:props|defineProps)$/ : /^(?:emits|defineEmits|__VLS_Emit|\w*Emits)$/;
  const isList = (node) => !ts.isVariableDeclaration(node) && declares.test((ts.isCallExpression(node) ? node.expression : node.name)?.text ?? "");
  const isNamed = (node) => (ts.isStringLiteralLike(node) || (ts.isIdentifier(node) && !ts.isParameter(node.parent))) && camel(node.text) === name;
  const listed = symbol.declarations?.length && use.kind === "prop" ? undefined : find(source, (node) => isList(node) && find(node, isNamed));
  return { symbols: use.kind === "prop" ? [symbol] : [], tokens: [find(source, isModel)?.name ?? (listed && find(listed, isNamed))] };
};

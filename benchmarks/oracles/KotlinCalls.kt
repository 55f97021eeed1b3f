// A plugin for the Kotlin compiler that records what its front end resolves each call to. kotlin_calls.sh runs it.
// The front end checks every file even if some have errors, so a project's missing dependencies only give `unknown` rows.

@file:OptIn(ExperimentalCompilerApi::class, SymbolInternals::class)

import com.intellij.psi.PsiElement
import com.intellij.psi.PsiNameIdentifierOwner
import java.io.File
import org.jetbrains.kotlin.KtRealSourceElementKind
import org.jetbrains.kotlin.KtSourceElement
import org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar
import org.jetbrains.kotlin.compiler.plugin.ExperimentalCompilerApi
import org.jetbrains.kotlin.config.CompilerConfiguration
import org.jetbrains.kotlin.diagnostics.DiagnosticReporter
import org.jetbrains.kotlin.fir.FirSession
import org.jetbrains.kotlin.fir.analysis.checkers.MppCheckerKind
import org.jetbrains.kotlin.fir.analysis.checkers.context.CheckerContext
import org.jetbrains.kotlin.fir.analysis.checkers.expression.ExpressionCheckers
import org.jetbrains.kotlin.fir.analysis.checkers.expression.FirFunctionCallChecker
import org.jetbrains.kotlin.fir.analysis.extensions.FirAdditionalCheckersExtension
import org.jetbrains.kotlin.fir.declarations.FirDeclarationOrigin
import org.jetbrains.kotlin.fir.expressions.FirFunctionCall
import org.jetbrains.kotlin.fir.expressions.FirImplicitInvokeCall
import org.jetbrains.kotlin.fir.extensions.FirExtensionRegistrar
import org.jetbrains.kotlin.fir.extensions.FirExtensionRegistrarAdapter
import org.jetbrains.kotlin.fir.references.FirResolvedErrorReference
import org.jetbrains.kotlin.fir.references.FirResolvedNamedReference
import org.jetbrains.kotlin.fir.resolve.toRegularClassSymbol
import org.jetbrains.kotlin.fir.scopes.impl.typeAliasConstructorInfo
import org.jetbrains.kotlin.fir.symbols.SymbolInternals
import org.jetbrains.kotlin.fir.symbols.impl.FirCallableSymbol
import org.jetbrains.kotlin.fir.symbols.impl.FirConstructorSymbol
import org.jetbrains.kotlin.fir.unwrapFakeOverridesOrDelegated
import org.jetbrains.kotlin.psi
import org.jetbrains.kotlin.psi.KtModifierListOwner
import org.jetbrains.kotlin.psi.KtOperationReferenceExpression
import org.jetbrains.kotlin.psi.KtSecondaryConstructor

class Registrar : CompilerPluginRegistrar() {
    override val pluginId = "calls"
    override val supportsK2 = true

    override fun ExtensionStorage.registerExtensions(configuration: CompilerConfiguration) {
        FirExtensionRegistrarAdapter.registerExtension(object : FirExtensionRegistrar() {
            override fun ExtensionRegistrarContext.configurePlugin() = +::Checkers
        })
    }
}

class Checkers(session: FirSession) : FirAdditionalCheckersExtension(session) {
    override val expressionCheckers = object : ExpressionCheckers() {
        override val functionCallCheckers = setOf(CallRecorder)
    }
}

object CallRecorder : FirFunctionCallChecker(MppCheckerKind.Common) {
    private val output = File(System.getenv("CALLS_OUTPUT"))
    private val root = File("").absolutePath + "/"
    private val identifier = Regex("[\\p{L}_][\\p{L}\\p{N}_]*|`.+`")

    context(context: CheckerContext, reporter: DiagnosticReporter)
    override fun check(expression: FirFunctionCall) {
        val reference = expression.calleeReference
        val token = reference.source?.psi ?: return
        val isInvoke = expression is FirImplicitInvokeCall
        // An operator, a loop or a delegate has no name at the place of its call.
        val isWritten = isInvoke || reference.source?.kind == KtRealSourceElementKind
        if (!isWritten || !identifier.matches(token.text) || (token is KtOperationReferenceExpression && token.text == "in")) return
        val resolved = reference.takeUnless { it is FirResolvedErrorReference } as? FirResolvedNamedReference
        val symbol = resolved?.resolvedSymbol as? FirCallableSymbol<*>
        val target = if (symbol == null) "\"unknown\"" else target(symbol, isInvoke, context.session)
        output.appendText("{${place(token)},\"name\":\"${token.text.trim('`')}\",\"target\":$target}\n")
    }

    private fun target(symbol: FirCallableSymbol<*>, isInvoke: Boolean, session: FirSession): String {
        val aliased = (symbol as? FirConstructorSymbol)?.typeAliasConstructorInfo?.originalConstructor
        val declared = (aliased ?: symbol.fir).unwrapFakeOverridesOrDelegated()
        val constructs = symbol is FirConstructorSymbol || symbol.origin == FirDeclarationOrigin.SamConstructor
        val type = symbol.resolvedReturnType.toRegularClassSymbol(session)
        val written = definition(declared.source)
        // A primary constructor, a default one and that of a functional interface are defined by their class.
        val isOwnSymbol = written is KtSecondaryConstructor || written?.language?.id == "JAVA"
        val element = if (constructs && !(isOwnSymbol && symbol is FirConstructorSymbol)) definition(type?.source) else written
        return when {
            element != null -> places(element).joinToString(",", "[", "]") { "{${place(it)}}" }
            isInvoke -> "\"local\""
            else -> "\"external\""
        }
    }

    /** A generated member, such as a data class's `copy`, has no definition. */
    private fun definition(source: KtSourceElement?): PsiElement? =
        source?.takeIf { it.kind == KtRealSourceElementKind }?.psi?.takeIf { pathOf(it).startsWith(root) && !pathOf(it).endsWith(".class") }

    /** A long annotation, such as a query, may put a definition's first line far above its name. */
    private fun places(element: PsiElement): List<PsiElement> {
        val name = (element as? KtSecondaryConstructor)?.getConstructorKeyword() ?: (element as? PsiNameIdentifierOwner)?.nameIdentifier
        val modifiers = (element as? KtModifierListOwner)?.modifierList
        return listOfNotNull(name ?: element, modifiers).distinctBy(::place)
    }

    private fun pathOf(element: PsiElement): String = element.containingFile.virtualFile.path

    private fun place(element: PsiElement): String {
        val text = element.containingFile.text
        val line = (0 until element.textRange.startOffset).count { text[it] == '\n' } + 1
        return "\"path\":\"${pathOf(element).removePrefix(root)}\",\"line\":$line"
    }
}

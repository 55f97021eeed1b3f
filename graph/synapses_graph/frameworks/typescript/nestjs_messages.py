"""The code that NestJS calls: providers, hooks, schedules, and the handlers of events, commands and messages."""

from functools import partial
from pathlib import Path

from synapses_graph.frameworks.typescript._channels import key_of, receive, send
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, Rule, Stub
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.values import Record, Value

_NEST = "NestJS"
_TOKENS, _EVENTS, _MESSAGES, _CQRS = "nest token", "nest event", "nest message", "nest cqrs"
_HOOKS = frozenset(
    {"onModuleInit", "onApplicationBootstrap", "onModuleDestroy", "beforeApplicationShutdown", "onApplicationShutdown"}
    | {"afterInit", "handleConnection", "handleDisconnect"}
)
# These names are common, so each counts only in a class that implements or extends its interface.
_METHOD_BY_INTERFACE = {
    "CanActivate": "canActivate",
    "AuthGuard": "canActivate",
    "NestInterceptor": "intercept",
    "PipeTransform": "transform",
    "ExceptionFilter": "catch",
    "NestMiddleware": "use",
    "NestModule": "configure",
    "PassportStrategy": "validate",
}


def declare_hooks(call: Call) -> Value:
    if (provider := call.decorated) is not None and provider.is_class and call.rows is not None:
        bases = call.evaluator.resolver.classes.ancestry(provider.entity).external_ancestors
        called = _HOOKS | {_METHOD_BY_INTERFACE.get(base, "") for base in bases}
        if not called.isdisjoint(provider.entity.declaration.members or ()):
            methods = provider.own_members(SymbolKind.METHOD)
            call.emit(*(EntryPointRow(_NEST, method.key) for method in methods if method.name in called))
    return None


def _module(call: Call) -> Value:
    """A provider that is a value or an inline factory has no symbol, so its module stands for it."""
    for provider in call.items("0.providers") if call.rows is not None else ():
        if isinstance(provider, Record) and (token := key_of(provider.get("provide"))):
            made = provider.get("useClass") or provider.get("useExisting") or provider.get("useFactory")
            is_symbol = isinstance(made, Definition) and not made.is_anonymous
            call.emit(ProvidesRow(_TOKENS, token, made.key if isinstance(made, Definition) and is_symbol else None))
    return declare_hooks(call)


def _inject(call: Call) -> Value:
    if call.rows is not None and (token := key_of(call.argument("0"))):
        call.emit(UsesRow(_TOKENS, token, EdgeKind.REFERENCES, confidence=Confidence.LIKELY))
    return None


def _listen(namespace: str, channels: str, method: str, call: Call) -> Value:
    if (receiver := call.decorated) is not None and call.rows is not None:
        keys = [key_of(channel) for channel in call.items(channels)]
        receive(call, namespace, keys, receiver.member(method) if method else receiver, _NEST)
    return None


def _send(namespace: str, call: Call) -> Value:
    if call.rows is not None:
        send(call, namespace, *map(key_of, call.items("0")))
    return call.result()


def _channel(namespace: str, senders: str, decorators: str, channels: str = "0", method: str = "") -> list[Rule]:
    return [
        Custom(senders, partial(_send, namespace)),
        Custom(decorators, partial(_listen, namespace, channels, method)),
    ]


FRAMEWORK = Framework(
    name="NestJS providers and messages",
    aliases={
        "eventemitter2{,.EventEmitter2}()": "@nestjs/event-emitter.EventEmitter2()",
        "@nestjs/microservices.Client{Kafka,RMQ,Redis,Nats,Mqtt,TCP}()": "@nestjs/microservices.ClientProxy()",
    },
    stub=Stub(
        Path(__file__).with_name("nestjs.d.ts"),
        (
            "@nestjs/{swagger,mapped-types,graphql}.{PartialType,PickType,IntersectionType}",
            "@nestjs/{swagger,mapped-types,graphql}.OmitType=PickType",
            "class-transformer.{plainToInstance,plainToClass}=plainToInstance",
        ),
    ),
    rules=[
        Custom("@nestjs/common.Module", _module),
        Custom("@nestjs/common.Inject", _inject),
        Custom("@nestjs/{common.Injectable,common.Catch,websockets.WebSocketGateway}", declare_hooks),
        EntryPoint("@nestjs/schedule.{Cron,Interval,Timeout}", caller="NestJS's scheduler"),
        EntryPoint("@nestjs/websockets.SubscribeMessage", caller=_NEST),
        EntryPoint("@nestjs/graphql.{Query,Mutation,Subscription,ResolveField}", caller=_NEST),
        EntryPoint("@nestjs/microservices.{GrpcMethod,GrpcStreamMethod}", caller=_NEST),
        *_channel(_EVENTS, "@nestjs/event-emitter.EventEmitter2().{emit,emitAsync}", "@nestjs/event-emitter.OnEvent"),
        *_channel(
            _MESSAGES,
            "@nestjs/microservices.ClientProxy().{send,emit}",
            "@nestjs/microservices.{MessagePattern,EventPattern}",
        ),
        *_channel(
            _CQRS,
            "@nestjs/cqrs.{CommandBus,QueryBus}().execute",
            "@nestjs/cqrs.{CommandHandler,QueryHandler}",
            method="execute",
        ),
        *_channel(
            _CQRS,
            "@nestjs/cqrs.{EventBus().publish,EventBus().publishAll,AggregateRoot().apply}",
            "@nestjs/cqrs.EventsHandler",
            "0:",
            "handle",
        ),
    ],
)

"""Code that .NET's frameworks call: message handlers, events, services, middleware, hubs and jobs."""

MESSAGES = """
#- H.cs
record Price(int Net);
record Quote(int N) : IRequest<Price>;
record Event : INotification;
record Paid(int Sum) : Event;
record Audit;
class Quoter : IRequestHandler<Quote, Price> { public Task<Price> Handle(Quote q, CancellationToken t) => null; }
class Mailer : INotificationHandler<Paid> { public Task Handle(Paid e, CancellationToken t) => null; }
abstract class Logger<T> : INotificationHandler<T> { public Task Handle(T e, CancellationToken t) => null; }
class EventLogger : Logger<Event> {}
class Ledger : IConsumer<Audit> { public Task Consume(ConsumeContext<Audit> context) => null; }
class Plain { public void Handle(Quote q) {} }
#- Till.cs
class Till(IMediator bus, IPublishEndpoint queue) {
  async Task Run(Paid paid) {
    _ = (await bus.Send(new Quote(1))).Net;
    // ^ likely calls H.cs::Quoter.Handle
    // ^ calls H.cs::Quote
    // ^ references H.cs::Price.Net
    await bus.Publish(paid);
    // ^ likely calls H.cs::Mailer.Handle, H.cs::Logger.Handle
    await queue.Publish<Audit>(new { N = 1 });
    // ^ likely calls H.cs::Ledger.Consume
    bus.Remember(paid); await bus.Send(other);
    // ^ nothing
  }
}
"""


def test_messages_reach_their_handlers(project, check, wire):
    check(MESSAGES)
    assert wire(MESSAGES).entry_points() == [
        "H.cs::Ledger.Consume: MassTransit",
        "H.cs::Logger.Handle: MediatR",
        "H.cs::Mailer.Handle: MediatR",
        "H.cs::Quoter.Handle: MediatR",
    ]
    project.write("N.cs", "class Sms : INotificationHandler<Paid> { public Task Handle(Paid e) => null; }\n")
    assert project.callers("N.cs::Sms.Handle") == ["Till.cs::Till.Run"]
    assert project.dump() == project.rebuilt().dump()


def test_a_message_reaches_only_the_handlers_of_the_bus_that_it_is_passed_to(project, check):
    check("""
#- H.cs
record Placed : INotification;
record Other;
class Handler : INotificationHandler<Placed> { public Task Handle(Placed e) => null; }
class Consumer : IConsumer<Placed> { public Task Consume(ConsumeContext<Placed> context) => null; }
interface IEvents { Task Publish<T>(T message); }
interface IOwnMediator : IMediator {}
class Mailer(IBus bus) { public void Send(Placed p) { bus.Send(new Other()); } }
class Outer(IEvents events) { public Task SendAsync(object message) => events.Publish((INotification)message); }
class Loop { public void Send(object message) => Send(message); }
static class Testing {
  public static Task PublishAsync(object e) { var bus = Scope.GetRequiredService<IBus>(); return bus.Publish(e); }
}
#- Events.cs
class Events(IPublisher inner) : IEvents { public Task Publish<T>(T message) => inner.Publish(message); }
#- Till.cs
class Till(IMediator m, IOwnMediator own, IBus bus, Socket socket, IEvents events, Mailer mailer, Outer outer) {
  void Run(Placed placed, Loop loop, ConsumeContext<Other> context) {
    m.Publish(placed);
    // ^ likely calls H.cs::Handler.Handle
    own.Publish(placed);
    // ^ likely calls H.cs::Handler.Handle
    bus.Publish(placed);
    // ^ likely calls H.cs::Consumer.Consume
    context.Publish(placed);
    // ^ likely calls H.cs::Consumer.Consume
    PublishAsync(placed);
    // ^ likely calls H.cs::Consumer.Consume
    Unknown().Publish(placed);
    // ^ likely calls H.cs::Consumer.Consume, H.cs::Handler.Handle
    socket.Send(placed);
    // ^ nothing
  }
  void Wrapped(Placed placed) => events.Publish(placed);
  void WrappedTwice(Placed placed) => outer.SendAsync(placed);
  void Kept(Placed placed, Loop loop) { mailer.Send(placed); loop.Send(placed); }
}
""")
    senders = ["Till.cs::Till.Run", "Till.cs::Till.Wrapped", "Till.cs::Till.WrappedTwice"]
    assert sorted(set(project.callers("H.cs::Handler.Handle"))) == senders
    assert sorted(set(project.callers("H.cs::Consumer.Consume"))) == senders[:1]
    project.write("Events.cs", "class Events(IBus b) : IEvents { public Task Publish<T>(T e) => b.Publish(e); }\n")
    assert sorted(set(project.callers("H.cs::Consumer.Consume"))) == senders
    assert project.dump() == project.rebuilt().dump()


def test_a_hub_method_is_called_only_by_the_name_in_its_attribute(check):
    check("""
#- Chat.cs
class Chat : Hub { const string Low = "Whisper";
  [HubMethodName("Yell")] public Task Shout() => null;
  [Authorize, HubMethodName(Low)] public Task Murmur() => null;
}
#- Client.cs
class Client { void Run(HubConnection hub) {
  hub.InvokeAsync("Yell"); hub.InvokeAsync("Whisper");
  // ^ calls Chat.cs::Chat.Shout, Chat.cs::Chat.Murmur
  hub.InvokeAsync("Shout");
  // ^ nothing
} }
""")


def test_raising_an_event_reaches_its_handlers(check):
    check("""
#- Door.cs
interface IDoor { event Action Opened; }
class Door : IDoor {
  public event Action Opened;
  public event EventHandler<int> Closed;
  Action Later;
  void Open() => Opened?.Invoke();
  // ^ likely calls Bell.cs::Bell.Ring, Bell.cs::Bell.Count
  void Close() { var copy = Closed; }
  // ^ likely calls Bell.cs::Bell.Stop
  void Wait() => Later();
  // ^ nothing
}
#- Bell.cs
class Bell {
  Bell(IDoor any, Door door) {
    any.Opened += Ring; door.Opened += () => Count(); door.Opened -= Mute;
    door.Closed += new EventHandler<int>(Stop);
  }
  void Ring() {} void Count() {} void Mute() {} void Stop(object sender, int code) {}
}
""")


HOST = """
#- S.cs
interface IMail { void Send(); }
class Mail : IMail { public Mail(int port) {} public void Send() {} }
class Store<T> { public Store() {} }
class Sweeper : BackgroundService { protected override Task ExecuteAsync(CancellationToken t) => null; void Own() {} }
class Timing { public Task InvokeAsync(HttpContext context) => null; public void Invoke(int n) {} }
class Chat : Hub { public Task Say(string text) => Clients.All.SendAsync("Heard", text); void Hidden() {} }
// ^ likely calls Program.cs::Program.Show
#- Program.cs
class Program {
  void Main(IServiceCollection services, IApplicationBuilder app, HubConnection hub, IJSRuntime js) {
    services.AddScoped<IMail, Mail>().AddScoped(typeof(IStore<>), typeof(Store<>));
    // ^ likely calls S.cs::Mail.Mail, S.cs::Store.Store
    services.AddSingleton<Mail>(p => Make()); js.InvokeAsync("Say");
    // ^ nothing
    services.AddHostedService<Sweeper>(); app.UseMiddleware<Timing>();
    // ^ likely calls S.cs::Sweeper.ExecuteAsync, S.cs::Timing.InvokeAsync, S.cs::Timing.Invoke
    hub.InvokeAsync("Say"); hub.InvokeAsync("Hidden"); hub.On<string>("Heard", Show);
    // ^ calls S.cs::Chat.Say
    RecurringJob.AddOrUpdate<IMail>("daily", mail => mail.Send(), Cron.Daily);
    // ^ calls S.cs::IMail.Send
  }
  void Show(string text) {}
  [SetUp] void Prepare() {}
}
"""


def test_services_middleware_hubs_and_jobs(check, wire):
    check(HOST)
    assert wire(HOST).entry_points() == [
        "Program.cs::Program.Prepare: NUnit",
        "S.cs::Chat.Say: SignalR",
        "S.cs::Sweeper.ExecuteAsync: the .NET host",
        "S.cs::Timing.InvokeAsync: ASP.NET Core",
    ]

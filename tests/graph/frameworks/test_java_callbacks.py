def test_events_reach_the_listeners_of_their_type(check):
    check("""
#- A.java
import com.google.common.eventbus.*;
import org.springframework.context.*;
import org.springframework.context.event.EventListener;
class Changed {} class Paid extends Changed {} class Lost {}
class Listeners implements ApplicationListener<Paid> {
  @EventListener void any(Changed event) {}
  @EventListener(Paid.class) void paid() {}
  @EventListener void lost(Lost event) {}
  public void onApplicationEvent(Paid event) {}
  @Subscribe void posted(Paid event) {}
  void observed(@Observes Lost event) {}
  void post(Object mail) {}
}
class A {
  void run(ApplicationEventPublisher events, EventBus bus, Event<Lost> lost, Paid paid, Listeners own) {
    events.publishEvent(paid);
    // ^ likely calls Listeners.any, Listeners.paid, Listeners.onApplicationEvent
    bus.post(paid);
    // ^ likely calls Listeners.posted
    lost.fire(new Lost());
    // ^ likely calls Listeners.observed
    // ^ calls Lost
    own.post(paid);
    // ^ calls Listeners.post
  }
}
""")


def test_messages_reach_the_listeners_of_their_topic(check):
    check("""
#- A.java
import org.springframework.amqp.rabbit.annotation.*;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
@RabbitListener(queues = "orders") class Inbox { @RabbitHandler void take(String s) {} void other() {} }
class A {
  static final String TOPIC = "orders";
  KafkaTemplate<String, String> kafka; RabbitTemplate rabbit; JmsTemplate jms;
  @KafkaListener(topics = {TOPIC, "refunds"}) void onKafka(String s) {}
  @JmsListener(destination = "orders") void onJms(String s) {}
  @RabbitListener(bindings = @QueueBinding(value = @Queue, exchange = @Exchange("shop"), key = "paid")) void bound() {}
  void run(String text) {
    kafka.send(TOPIC, text);
    // ^ likely calls A.onKafka
    jms.convertAndSend("orders", text);
    // ^ likely calls A.onJms
    rabbit.convertAndSend("orders", text);
    // ^ likely calls Inbox.take
    rabbit.convertAndSend("shop", "paid", text);
    // ^ likely calls A.bound
    rabbit.convertAndSend("orders", "hello", message -> message);
    // ^ likely calls Inbox.take
    rabbit.convertAndSend("orders", text, text);
    // ^ nothing
    kafka.send("other", text); jms.convertAndSend("orders");
    // ^ nothing
  }
}
""")


def test_beans_are_injected_by_type_and_by_name(check, wire):
    fixture = """
#- Config.java
import org.springframework.context.annotation.*;
import org.springframework.scheduling.annotation.Scheduled;
class Pool { void start() {} }
class Config {
  @Bean(initMethod = "start")
  // ^ references Pool.start
  Pool pool() {}
  @Bean Clock utc() {}
  @Bean("local") Clock zoned() {}
  @Bean String greeting() {}
  @Scheduled(fixedRate = 1) void tick() {}
  @jakarta.annotation.PostConstruct void ready() {}
  void idle() {}
}
#- Shop.java
@Service class Shop {
  @Autowired Clock utc;
  // ^ likely references Config.java::Config.utc
  @Autowired @Qualifier("local") Clock clock;
  // ^ references Config.java::Config.zoned
  Clock plain; @Autowired String text;
  // ^ references
  Shop(Pool any) {}
  // ^ likely references Config.java::Config.pool
  // ^ references Config.java::Pool
}
"""
    check(fixture)
    assert [entry.partition(".java::")[2] for entry in wire(fixture).entry_points()] == [
        "Config.greeting: Spring, to make a bean",
        "Config.pool: Spring, to make a bean",
        "Config.ready: the bean's container",
        "Config.tick: Spring's scheduler",
        "Config.utc: Spring, to make a bean",
        "Config.zoned: Spring, to make a bean",
    ]


def test_members_that_strings_name(check, wire):
    fixture = """
#- t/A.java
package t;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.provider.*;
import org.springframework.test.util.ReflectionTestUtils;
class Data { static int shared() {} int size; @DataProvider(name = "rows") int table() {} }
class A {
  static int cases() {} static int own() {} static int WORDS; @BeforeEach void setUp() {}
  @Nested class Inner {
    @MethodSource({"cases", "t.Data#shared"}) void a(int n) {}
    // ^ calls A.cases, Data.shared
  }
  @MethodSource void own(int n) {}
  // ^ calls A.own()
  @FieldSource("WORDS") @DisplayName("cases") void b(int n) {}
  // ^ references A.WORDS
  @Test(dataProvider = "rows", dataProviderClass = Data.class) void c(int n) {}
  // ^ calls Data.table
  @CircuitBreaker(name = "own", fallbackMethod = "cases") void d(Data data) {
    // ^ calls A.cases
    ReflectionTestUtils.setField(data, "size", 1);
    // ^ references Data.size
    Data.class.getDeclaredMethod("shared");
    // ^ references Data, Data.shared
  }
}
"""
    check(fixture)
    assert wire(fixture).entry_points() == ["t/A.java::A.setUp: JUnit", "t/A.java::Data.table: TestNG"]


def test_descriptors_use_the_classes_that_they_name(wire):
    app = wire("""
#- a/Codec.java
package a;
interface Codec {}
class Zip { class Fast {} void setLevel(int n) {} void open() {} }
#- META-INF/services/a.Codec
# a.Zip
a.Zip$Fast
#- META-INF/spring.factories
org.other.Key=\\
  a.Zip,a.Missing
#- beans.xml
<beans><bean class="a.Zip" init-method="open">
  <property name="level" value="a.Codec"/></bean>
  <filter-class>a.Codec</filter-class></beans>
""")
    assert [use.replace("a/Codec.java::", "") for use in app.uses()] == [
        "META-INF/services/a.Codec:1 -> Codec",
        "META-INF/services/a.Codec:2 -> Zip.Fast",
        "META-INF/spring.factories:2 -> Zip",
        "beans.xml:1 -> Zip",
        "beans.xml:1 -> Zip.open",
        "beans.xml:2 -> Zip.setLevel",
        "beans.xml:3 -> Codec",
    ]


def test_expressions_and_lists_in_annotations(check):
    check("""
#- a/A.java
package a;
@Service("rights") class Checker { boolean may(String what) {} }
@ToString(exclude = "team") class User {
  // ^ references User.team
  @JsonIgnoreProperties({"size", "team"}) Team team;
  // ^ references Team, Team.size
}
class Team { int size; void grow() {} }
class A {
  @PreAuthorize("@rights.may('a@checker.may(')")
  // ^ likely calls Checker.may
  @Cacheable(key = "'size' + #user.team?.size", unless = "#p1.grow()")
  // ^ references User.team, Team.size, Team.grow
  void load(User user, Team other) {}
  @Pointcut("execution(* a.Team.grow(..)) && within(a.Check*)") void growth() {}
  // ^ references Team, Team.grow
  @Around("growth() && @within(a.User)") void advice() {}
  // ^ references A.growth, User
}
""")


def test_mocks_and_assertions_keep_their_subjects_types(check):
    check("""
#- A.java
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.*;
import org.mockito.ArgumentCaptor;
class Mail { String to; void send(Mail copy) {} void send(String to) {} void drop() {} }
class A {
  void run(Mail mail, java.util.List<Mail> all, ArgumentCaptor<Mail> captor) {
    verify(mail, times(1)).send(anyString());
    // ^ calls Mail.send(String)
    doThrow(error).when(mail).send(any(Mail.class));
    // ^ calls Mail.send(Mail)
    captor.getValue().drop();
    // ^ calls Mail.drop
    assertThat(all).hasSize(1).allSatisfy(each -> each.drop());
    // ^ calls Mail.drop
    assertThat(mail).extracting("to");
    // ^ references Mail.to
  }
}
""")

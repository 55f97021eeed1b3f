MODEL = """
#- shop/Model.java
package shop;
import jakarta.persistence.*;
import java.util.*;
@MappedSuperclass class Base { @Id Long id; }
@Embeddable class Address { String city; @Column(name = "zip") String postCode; }
@Entity @Table(name = "owners") class Owner extends Base {
  String lastName; boolean active; Address address; Status status;
  static int count; @Transient String note;
  @OneToMany(mappedBy = "owner") @OrderBy("name DESC, id") List<Pet> pets;
  // ^ references Pet, Pet.owner, Pet.name, Base.id
  @PrePersist void stamp() {}
}
@Entity class Pet extends Base {
  String name; @ManyToOne Owner owner; @ManyToOne @JoinColumn(name = "vet") Owner seenBy; String checkIn;
  void feed() {}
}
@Entity(name = "Hound") class Dog extends Pet { int barkCount; }
enum Status { OPEN }
record Row(String name) {}
"""


def answers(fixture):
    return MODEL + fixture.replace("M::", "shop/Model.java::")


def test_repositories_and_the_entity_manager_have_types(check):
    check(
        answers("""
#- shop/Use.java
package shop;
import jakarta.persistence.EntityManager;
import org.springframework.data.domain.*;
import org.springframework.data.jpa.repository.JpaRepository;
interface Pets extends JpaRepository<Pet, Long> {}
class Use {
  void run(Pets pets, EntityManager em, Pageable page, Pet pet) {
    pets.findById(1L).orElseThrow().feed();
    // ^ calls M::Pet.feed
    pets.findAll().get(0).feed();
    // ^ calls M::Pet.feed
    pets.findAll(page).getContent().forEach(p -> p.feed());
    // ^ calls M::Pet.feed
    pets.save(pet).feed();
    // ^ calls M::Pet.feed
    em.find(Pet.class, 1).feed();
    // ^ calls M::Pet.feed
    em.createQuery(text, Pet.class).setParameter("a", 1).getSingleResult().feed();
    // ^ calls M::Pet.feed
    pets.findAll(Sort.by("owner.lastName").descending());
    // ^ references M::Pet.owner, M::Owner.lastName
    var first = PageRequest.of(0, 9, Sort.by(Sort.Order.asc("name")));
    // ^ references M::Pet.name
    pets.findAll(first); Sort.by("checkIn"); pets.findAll(List.of("name"));
    // ^ references
  }
}
""")
    )


def test_derived_queries_and_entity_graphs(check):
    check(
        answers("""
#- shop/Pets.java
package shop;
import org.springframework.data.jpa.repository.*;
interface Store<T> extends JpaRepository<T, Long> {}
interface Pets extends Store<Pet> {
  int findByOwnerLastNameAndOwnerActiveTrueOrderByIdDescNameAsc(String name);
  // ^ references M::Pet.owner, M::Owner.lastName, M::Owner.active, M::Base.id, M::Pet.name
  int countDistinctByOwner_AddressCityInOrNameNotLikeIgnoreCase();
  // ^ references M::Pet.owner, M::Owner.address, M::Address.city, M::Pet.name
  int existsByCheckIn();
  // ^ references M::Pet.checkIn
  int findTop3ByOrderBySeenByDesc();
  // ^ references M::Pet.seenBy
  @Query(SQL) int findByName(); default int findById() {} int findByOwnerColour();
  // ^ references
  @EntityGraph(attributePaths = {"owner.pets", "seenBy"}) int all();
  // ^ references M::Pet.owner, M::Owner.pets, M::Pet.seenBy
}
interface Plain { int findByName(); }
// ^ references
""")
    )


def test_jpql_names_are_on_their_own_lines(wire):
    app = wire(
        MODEL
        + '''#- shop/Q.java
package shop;
class Q {
  @Query("select new shop.Row(p.name) from Owner o "
    + "left join fetch o.pets p where o.address.city = :name and 'o.active' = ?1 "
    + "and o.status = shop.Status.OPEN and exists (select o from Hound o where o.barkCount > 1)") void a() {}
  @Query("""
    update Pet set
      checkIn = null""") void b() {}
  void c(StringBuilder text) {
    text.append("from Pet as x");
    text.append(" order by x.seenBy"); log("there is no name here"); log("Update Pet failed: no name");
    log("from Row r where r.name = 1");
  }
}
'''
    )
    assert [use.replace("shop/Model.java::", "") for use in app.uses() if use.startswith("shop/Q") and "::" in use] == [
        "shop/Q.java:3 -> Owner",
        "shop/Q.java:3 -> Pet.name",
        "shop/Q.java:3 -> Row",
        "shop/Q.java:4 -> Address.city",
        "shop/Q.java:4 -> Owner.address",
        "shop/Q.java:4 -> Owner.pets",
        "shop/Q.java:5 -> Dog",
        "shop/Q.java:5 -> Dog.barkCount",
        "shop/Q.java:5 -> Owner.status",
        "shop/Q.java:5 -> Status.OPEN",
        "shop/Q.java:7 -> Pet",
        "shop/Q.java:8 -> Pet.checkIn",
        "shop/Q.java:10 -> Pet",
        "shop/Q.java:11 -> Pet.seenBy",
    ]


def test_criteria_the_metamodel_and_named_queries(check):
    check(
        answers("""
#- shop/Use.java
package shop;
import jakarta.persistence.*;
import jakarta.persistence.criteria.*;
import org.springframework.data.jpa.domain.Specification;
@NamedQuery(name = "all", query = "select 1") class Holder {}
class Use {
  Specification<Pet> owned() {
    return (root, query, cb) -> cb.isTrue(root.get("owner").get("active"));
    // ^ references M::Pet.owner, M::Owner.active
  }
  void run(EntityManager em, Join<Owner, Pet> pets, java.util.Map<String, Pet> map) {
    var root = em.getCriteriaBuilder().createQuery().from(Owner.class);
    root.join("pets").get("name");
    // ^ references M::Owner.pets, M::Pet.name
    pets.get("checkIn"); map.get("name");
    // ^ references M::Pet.checkIn
    use(Owner_.lastName, Pet_.CHECK_IN, Other_.name);
    // ^ references M::Owner, M::Owner.lastName, M::Pet, M::Pet.checkIn
    em.createNamedQuery("all");
    // ^ references Holder
  }
}
""")
    )


def test_entities_provide_tables_to_sql_and_liquibase(wire):
    app = wire(
        MODEL
        + """#- q.sql
select last_name, zip, city, id, note, count, pets from owners;
select owner_id, vet, bark_count from pet;
#- changelog.xml
<databaseChangeLog>
  <changeSet id="1"><createTable tableName="owners">
    <column name="active" type="boolean"/>
  </createTable>
  <addForeignKeyConstraint baseTableName="pet"
    baseColumnNames="owner_id, vet"/>
  <!-- <dropTable tableName="pet"/> -->
  <createTable tableName="audit"><column name="at"/><column name="old"/></createTable>
  <renameColumn tableName="audit" oldColumnName="old" newColumnName="fresh"/>
  <sql>update pet
    set name = 'x'</sql></changeSet>
</databaseChangeLog>
"""
    )
    assert [u.replace("shop/Model.java::", "") for u in app.uses() if "Model.java::" in u and u[:4] != "shop"] == [
        "changelog.xml:2 -> Owner",
        "changelog.xml:3 -> Owner.active",
        "changelog.xml:5 -> Pet",
        "changelog.xml:6 -> Pet.owner",
        "changelog.xml:6 -> Pet.seenBy",
        "changelog.xml:10 -> Pet",
        "changelog.xml:11 -> Pet.name",
        "q.sql:1 -> Address.city",
        "q.sql:1 -> Address.postCode",
        "q.sql:1 -> Base.id",
        "q.sql:1 -> Owner",
        "q.sql:1 -> Owner.lastName",
        "q.sql:2 -> Dog.barkCount",
        "q.sql:2 -> Pet",
        "q.sql:2 -> Pet.owner",
        "q.sql:2 -> Pet.seenBy",
    ]
    assert app.symbols("column") == [f"changelog.xml::audit.{name}" for name in ("at:8", "fresh:9", "old:8")]
    assert app.entry_points() == ["shop/Model.java::Owner.stamp: JPA"]

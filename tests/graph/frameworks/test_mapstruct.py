def test_mappings_use_properties_and_named_methods(check):
    check("""
#- A.java
import org.mapstruct.*;
class User { String login; Team team; String getLogin() {} }
class Team { String title; }
class Dto { String name; String title; void setName(String name) {} }
@Mapper interface Users {
  @Mapping(target = "name", source = "login", qualifiedByName = "lower")
  // ^ references Dto.name, Dto.setName, User.login, User.getLogin
  // ^ calls Users.lower
  @Mapping(target = "title", source = "user.team.title")
  // ^ references Dto.title, User.team, Team.title
  Dto toDto(User user);
  @Mappings({@Mapping(target = "login", source = "team.title"), @Mapping(target = "team", constant = "name")})
  // ^ references User.login, Team.title, User.team
  void update(@MappingTarget User user, Dto dto, Team team);
  @Named("lower") default String lower(String text) {}
}
""")

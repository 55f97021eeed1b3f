def test_options_use_the_fields_of_the_model_that_they_are_for(check):
    check("""
#- a.ts
import { Model, Table, Column } from 'sequelize-typescript';
class Team extends Model { name: string }
@Table({ tableName: 'users' })
class User extends Model { @Column name: string; team: Team }
const Tag = sequelize.define('tag', { label: DataTypes.STRING });
async function run(queryInterface) {
  const user = await User.scope('active').findOne({
    where: { [Op.or]: [{ name: '' }] },
// ^ references User.name
    include: [{ model: Team, as: 'team', where: { name: '' } }],
// ^ references Team, User.team, Team.name
    order: [['name', 'ASC']],
// ^ references User.name
  });
  user.update({ team: null }, { name: '' });
// ^ references User.team
  Tag.create({ label: '' });
// ^ references Tag, Tag.label
  queryInterface.removeColumn('users', 'name');
// ^ references User, User.name
}
""")

from synapses_graph.frameworks import dependency_types
from synapses_graph.languages.typescript.packages import split_specifier
from synapses_graph.languages.typescript.stubs import STUB_PREFIX, STUBBED_PACKAGES


def test_options_builders_and_migrations_use_an_entitys_fields(check):
    check("""
#- entities.ts
import { Entity, Column, OneToMany, ManyToOne } from 'typeorm';
@Entity('users')
export class User {
  @Column({ name: 'email_address' }) email: string;
  @OneToMany(() => Post, (post) => post.author)
// ^ references Post, Post.author
  posts: Post[];
}
@Entity()
export class Post {
  @Column() title: string;
  @ManyToOne(() => User) author: User;
}
#- use.ts
import { Repository, DataSource, EntityTarget, TableColumn } from 'typeorm';
import { User, Post } from './entities';
export async function run(users: Repository<User>, source: DataSource) {
  const user = await users.findOne({
    where: [{ posts: { title: '' } }],
// ^ references entities.ts::User.posts, entities.ts::Post.title
    relations: ['posts.author'], cache: { id: 'email' },
// ^ references entities.ts::User.posts, entities.ts::Post.author
  });
  users.findOne({ email: '' });
// ^ references entities.ts::User.email
  user.email;
// ^ references entities.ts::User.email
  source.manager.update(Post, 1,
    { title: '' });
// ^ references entities.ts::Post.title
  source.getRepository(User).createQueryBuilder('u')
    .leftJoinAndSelect('u.posts', 'p')
// ^ references entities.ts::User.posts
    .where(`u.email = :title AND other.title = 1
// ^ references entities.ts::User.email
      AND p.title = 1`);
// ^ references entities.ts::Post.title
}
const repositoryOf = <E>(target: EntityTarget<E>): Repository<E> => source.getRepository(target);
repositoryOf(Post).findOneBy({ title: '' });
// ^ references entities.ts::Post, entities.ts::Post.title
export function up(queryRunner) {
  queryRunner.addColumn('users', new TableColumn({ name: 'email_address' }));
// ^ references entities.ts::User, entities.ts::User.email
  queryRunner.dropColumn('post', 'authorId');
// ^ references entities.ts::Post, entities.ts::Post.author
}
""")


def test_a_stub_applies_to_a_package_that_no_manifest_lists(check):
    check("""
#- package.json
{"dependencies": {"@nestjs/typeorm": "11"}}
#- a.ts
import { Repository } from 'typeorm';
class User { email: string; }
export function find(users: Repository<User>) {
  users.findOne({ where: { email: '' } });
// ^ references User.email
}
""")


def test_every_package_with_a_stub_is_known_without_a_manifest():
    paths = [path for path in dependency_types("typescript").stubbed_names if not path.startswith(STUB_PREFIX)]
    assert {split_specifier(path.partition(".")[0])[0] for path in paths} == STUBBED_PACKAGES

def test_columns_are_symbols_that_queries_use(check):
    check("""
#- schema.ts
import { pgTable, text, index } from 'drizzle-orm/pg-core';
import { relations } from 'drizzle-orm';
export const users = pgTable('app_user', {
  email: text('email_address').notNull(),
  fullName: text(),
}, (table) => [index().on(table.email)]);
// ^ references users.email
export const posts = pgTable('post', (t) => ({ title: t.text() }));
export const usersRelations = relations(users, ({ many }) => ({ written: many(posts) }));
#- use.ts
import { users } from './schema';
export async function run({ db }, seen: Set<string>, user: typeof users.$inferSelect) {
  const [first] = await db.select().from(users).where(1).limit(1);
  first.email + user.fullName;
// ^ references schema.ts::users.email, schema.ts::users.fullName
  db.insert(users)
    .values([{ email: '' }]).onConflictDoUpdate({ set: { fullName: '' } });
// ^ references schema.ts::users.email, schema.ts::users.fullName
  const found = await db.query.users.findFirst({
// ^ references schema.ts::users
    where: (row) => row.email,
// ^ references schema.ts::users.email
    with: { written: { columns: { title: true } } },
// ^ references schema.ts::usersRelations.written, schema.ts::posts.title
  });
  found.written[0].title;
// ^ references schema.ts::posts.title, schema.ts::usersRelations.written
  db.update(seen).set({ email: '' });
// ^ references
}
#- report.sql
SELECT email_address, full_name FROM app_user;
-- ^ references schema.ts::users, schema.ts::users.email, schema.ts::users.fullName
""")

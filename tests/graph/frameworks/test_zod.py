def test_a_schemas_keys_are_the_fields_of_its_type(check):
    check("""
#- a.tsx
import { z } from 'zod';
import { useForm } from 'react-hook-form';
const home = z.object({ city: z.string() });
const user = z.object({ email: z.string(), homes: z.array(home).optional() }).strict();
const admin = user.extend({ level: z.number() }).omit({ homes: true });
// ^ references user, user.homes
function save(value: z.infer<typeof admin>) {
  value.level + value.homes[0].city;
// ^ references admin.level, user.homes, home.city
  const form = useForm<z.infer<typeof user>>();
  form.register('email'); translate('email');
// ^ references user.email
  return <Field control={form.control} name="homes" />;
// ^ references user.homes
}
procedure.input(user).output(home).mutation(async ({ input }) => {
  input.email;
// ^ references user.email
  return { city: '' };
// ^ references home.city
});
""")

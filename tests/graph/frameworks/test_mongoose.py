def test_a_schemas_keys_are_the_fields_of_its_model(check):
    check("""
#- user.js
const mongoose = require('mongoose');
const userSchema = new mongoose.Schema({ email: { type: String }, home: { city: String } });
userSchema.methods.greet = function () {
  return this.email;
// ^ references userSchema.email
};
module.exports = mongoose.model('User', userSchema);
#- use.js
const User = require('./user');
async function run() {
  const user = await User
    .findOne({ $or: [{ 'home.city': '' }], type: 1 }).select('-email');
// ^ likely references user.js::userSchema.home, user.js::userSchema.home.city
// ^ references user.js::userSchema.email
  user.greet();
// ^ calls user.js::userSchema.methods.greet
}
""")

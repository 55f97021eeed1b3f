#!/bin/sh
# Run Redmine's tests on SQLite, with the gems that the system has. The arguments are the test files.
set -e
cat > Gemfile <<'GEMS'
%w[rails sqlite3 rouge request_store mini_mime actionpack-xml_parser roadie-rails marcel mail csv nokogiri i18n rbpdf
   addressable rubyzip net-smtp net-imap net-pop rotp rqrcode net-ldap mini_magick redcarpet html-pipeline commonmarker
   sanitize deckar01-task_list rails-dom-testing mocha rexml].each { |name| gem name }
GEMS
printf 'test:\n  adapter: sqlite3\n  database: db/test.sqlite3\n' > config/database.yml
export RAILS_ENV=test SECRET_KEY_BASE=test
bundle install --local --quiet
ruby bin/rails db:migrate > /dev/null
ruby bin/rails test --seed 1 "$@"

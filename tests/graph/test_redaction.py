"""In each sample, «this» is a secret and must be masked. All else must stay as it is."""

import random
import re

import pytest

from synapses_graph.sources.redaction import mask_secrets
from workspace import split_files

PEM = "PRIVATE " + "KEY-----"
NO_BREAK = "\N{NO-BREAK SPACE}"
LINE = "MIIEowIBAAKCAQEA7" + "bq98+/Zx" * 6
SAMPLES = split_files(rf"""
#- settings.py
SECRET_KEY = "«django-insecure-k3$(x%s#a!b@9^_=+fj2)»"
DATABASES = {{"default": {{"USER": "app", "PASSWORD": "«hunter»", "HOST": "db"}}}}
EMAIL_HOST_PASSWORD: str = '«correct horse battery»'
app.config["JWT_SECRET"] = b"«abcdef»"
API_KEY = os.environ.get("API_KEY", "«local-9f8e»")
MAIL = env("MAIL_PASSWORD", default="«letmein»")
SIGNING_SECRET = os.getenv("SIGN") or "«letmein»"
SECRET_KEY_FALLBACKS = ["«k3Jd82hFq0»", "«Zp91xM2q7b»"]
SECRET_KEY = (
    "«first-half»"
    "«second-half»"
)
db_password: SecretStr = SecretStr("«letmein»")
user, password = "ann", "«letmein»"
password, user = "«letmein»", "ann"
API_KEYS = {{"prod": "«k3Jd82hFq0»", "dev": "«Zp91xM2q7b»"}}
SECRET_KEY = "«letmein»" if DEBUG else "«another»"
connect(host="db", password="«letmein»")
if password == "«letmein»": ...
MAILGUN_KEY = "«9f86d081884c7d659a2feaa0c55ad015»"
CELERY_BROKER = "amqp://guest:«p@ss:w0rd»@rabbit:5672//"
CACHE = "redis://:«letmein»@cache/0"
DSN = "host=db user=app password=«letmein» dbname=app"
HOOK = "https://example.org/hook?id=7&token=«k3Jd82hFq0»"
HEADERS = {{"Authorization": "Bearer «k3Jd82hFq0aa»"}}
BODY = "{{\"password\": \"«letmein»\"}}"
# password: «k3Jd82hFq0»
HEADERS = {{"Authorization": "Token «k3Jd82hFq0aa»"}}
requests.get(url, auth=("admin", "«k3Jd82hFq0»"))
SECRET_KEY = \
    "«letmein»"
if "«letmein»" == password: ...
#- config/services.php
'key' => '«base64:{LINE[:43]}=»',
'secret' => getenv('A') ?: '«letmein»',
'secret' => $_ENV['A'] ?? '«letmein»',
'secret' => (string) env('A', env('B', '«letmein»')),
'secret' => env('A', env('B')), 'driver' => 'mysql',
'password' =>
    '«letmein»',
$container->setParameter('database_password', '«letmein»');
new PDO('mysql:host=db', $user, '«letmein»'); mysqli_connect("db", "root", "$password", "app");
$framework->secret('«letmein»');
$oauth->client('github')->clientSecret('«letmein»');
$framework->secret('%env(APP_SECRET)%');
$answer = $this->secret('name');
$vault->deleteSecret('name');
$password = <<<'TEXT'
    «letmein»
    TEXT;
#- config/services.yaml
env(DB_PASSWORD): '«letmein»'
'env(APP_SECRET)': «letmein»
secret: '%env(APP_SECRET)%'
- [setPassword, ['«letmein»']]
$apiKey: '%app.api_key%'
#- config/services.xml
<parameter key="env(DB_PASSWORD)" type="string">«letmein»</parameter>
#- login.sh
query :password="«k3Jd82hFq0»"
#- Login.vue
<Strength :password="typedWord" v-model:password="form.word" password="«letmein»" />
#- views.py
password = request.form["password"]
password = request.POST.get("password", "")
token_type = "bearer"
sk_test_configuration = load()
API_KEY = "X-API-Key"
secret = "projects/12/secrets/db"
AUTH = ("session", "basic")
token = lexer.next()
START_TOKEN = "begin"
password_hash = "5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8"
password = "pbkdf2_sha256$260000$abc$Zm9vYmFy"
client_id = "3f2b8c1e-0a4d-4c9e-9b1f-7d6e5a4b3c2d"
cache_key = "9f86d081884c7d659a2feaa0c55ad015"
PUBLIC_KEY = "9f86d081884c7d659a2feaa0c55ad015"
SECRET_KEY = os.environ["SECRET_KEY"]
SECRET_KEY = os.getenv("DJANGO_KEY")
ENV_SECRET = "MY_APP_SECRET"
NEW_PASSWORD = "new_password"
RESET_PASSWORD = "accounts/reset"
fields = ("password", "email")
url = f"postgres://{{user}}:{{password}}@db/app"
query = "password=" + password + "&next=home"
password = getpass("Password: ")
errors = {{"password": "This field is required."}}
login(password=password2)
def check(password):
    '''Compares it in constant time'''
site = "https://example.org:8443/a@b"
#- application.yml
spring:
  datasource:
    url: jdbc:postgresql://db/app?user=app&password=«letmein»
    password: «p4ss w0rd»  # rotated
  mail:
    password: ${{MAIL_PASSWORD}}
    secret: ${{MAIL_SECRET:«letmein»}}
    api-key: '«letmein»'
    client-secret{NO_BREAK}: «letmein»
    token-validity: 3600
    password: !vault abc
client-secret: >-
  «letmein»
  «again»
next: kept
api-key:
  «letmein»
password:
  type: string
secret: !!str «letmein»
permissions:
  id-token: write
#- docker-compose.yml
environment:
  POSTGRES_PASSWORD: «postgres»
  POSTGRES_PASSWORD_FILE: /run/secrets/db
  - MYSQL_ROOT_PASSWORD=«root»
  - "REDIS_PASS=«letmein»"
  - DB_PASSWORD=${{DB_PASSWORD:?unset}}
  - URL=postgres://app:${{DB_PASSWORD:-«letmein»}}@db
  TOKEN: ${{{{ secrets.TOKEN }}}}
command: ["serve", "--api-key", "«letmein»", "--password", "--verbose"]
test: mysqladmin ping -uroot -p«letmein»
test: mysql -uroot -p$MYSQL_ROOT_PASSWORD -P3306
#- deployment.yaml
env:
  - name: DB_PASSWORD
    value: «letmein»
  - name: API_SECRET
    valueFrom: {{secretKeyRef: {{name: api, key: secret}}}}
---
kind: Secret
data:
  anything: «bGV0bWVpbg==»
  host: db
#- appsettings.json
{{"ConnectionStrings": {{"Main": "Server=db;User Id=sa;Password=«letmein»;Encrypt=true",
 "Blob": "AccountName=a;AccountKey=«Eby8vdM02xNOcqFl==»"}},
 "Jwt": {{"Key": "«k3Jd82hFq0Zp91xM2q7b»", "Issuer": "app"}}, "ClientSecret": "«letmein»", "Password": ""}}
#- task.json
{{"env":[{{"name":"DB_PASSWORD","value":"«letmein»"}}], "ClientSecret":
  "«letmein»"}}
#- variables.tf
variable "db_password" {{
  type    = string
  default = "«letmein»"
}}
variable "api_key" {{}}
variable "region" {{ default = "north" }}
#- stripe.rb
Stripe.api_key = ENV.fetch("STRIPE") {{ "«letmein»" }}
api_key = ENV["API_KEY"].presence || "«letmein»"
config.pepper = "«8f3a1c9d7e5b4a20»"
set :db_password, "«letmein»"
validates :password, "presence"
API_KEY = %q(«letmein»)
CLIENT_SECRET = <<~TEXT
  «letmein»
TEXT
#- web.config
<password><![CDATA[«let<me>in»]]></password>
<add key="SmtpPassword" value="«letmein»" />
<password>«letmein»</password>
<password>${{env.PASSWORD}}</password>
#- application.properties
spring.datasource.password=«let me in»
jwt.secret.key = «letmein»
server.ssl.key-store=classpath:store.p12
#- .env.example
SECRET_KEY=changeme
API_KEY=your-api-key
DB_PASSWORD=
SMTP_PASSWORD=«k3Jd82hFq0»
#- Dockerfile
ENV DB_PASSWORD «letmein»
ENV API_KEY=«letmein» PORT=80
ARG NPM_TOKEN
RUN curl -s -u admin:«letmein» example.org && sshpass -p «letmein» ssh host
#- init.sql
CREATE USER app WITH PASSWORD '«letmein»';
CREATE USER app IDENTIFIED BY '«letmein»';
#- config.ts
const secret = process.env.JWT_SECRET || "«letmein»";
const apiKey: string = `«letmein»`;
const dbPassword = isLocal ? "«letmein»" : "«another»";
const schema = {{ password: {{ type: "varchar", label: "Your password" }} }};
const type = shown ? "password" : "secretive";
const header = `Bearer ${{token}}`;
interface User {{ password: string; token?: "access" | "refresh" }}
#- Config.java
private static final String DB_PASSWORD = "«letmein»";
source.setPassword("«letmein»");
properties.put("mail.password", "«letmein»");
vault.getSecret("database");
if (password.equals("«letmein»") || "«letmein»".equals(password)) {{}}
#- Options.cs
public string ApiKey {{ get; set; }} = "«letmein»";
#- main.go
var jwtSecret = []byte("«letmein»")
const dbPassword string = "«letmein»"
type User struct {{ Password string `json:"password"` }}
var db = sql.Open("mysql", "root:«letmein»@tcp(db:3306)/app")
var dsn = fmt.Sprintf("%s:%s@tcp(db)/app", user, word)
func init() {{ r.SetBasicAuth(user, "«k3Jd82hFq0»") }}
#- main.rs
const SECRET: &str = r#"«letmein»"#;
const API_TOKEN: &str = "«letmein»";
#- config.h
#define WIFI_PASSWORD "«letmein»"
static const char api_key[] = "«letmein»";
#- config.php
$headers = ["Authorization" => "Token {{$this->tokenId}}:123"];
define('NONCE_SALT', '«q7|+Z ${{k<R4m>%Tb~e^W2 @x;Hn!c-L9=v/Jd[u]Y»');
define('DB_PASSWORD', '«letmein»');
return ['secret' => '«letmein»', 'password' => 'required|min:8', 'password' => ['required', 'confirmed']];
#- tests/test_login.py
client.login(username="alice", password="password123")
client.login(username="alice", password="tulip")
STAGING_PASSWORD = "«k3Jd82hFq0»"
client = Client(token="A0000000001")
#- messages/de-DE.json
{{"password": "Passwort"}}
#- routes.rb
post "/hooks/:secret" => "hooks#create"
name = properties.get("api_key", "nobody")
#- Makefile
COOKIE_SECRET=`pwgen 32`
#- lang/de/auth.php
return ['password' => 'Benutzerpasswort'];
#- signing.py
KEY = '''-----BEGIN RSA {PEM}
Proc-Type: 4,ENCRYPTED

«{LINE}»
«Zx8=»
-----END RSA {PEM}'''
ONE = "-----BEGIN {PEM}\n«{LINE}»\n«Zx8=»\n-----END {PEM}\n"
JOINED = ("-----BEGIN EC {PEM}\n" +
    "«{LINE}»\n" +
    "«Zx8=»\n" +
    "-----END EC {PEM}")
BUILT = "-----BEGIN {PEM}\n" + encodedPrivateKeyBody + "\n-----END {PEM}"
FILLED = f"-----BEGIN {PEM}\n{{encoded_body}}\n-----END {PEM}"
CERTIFICATE = "-----BEGIN CERTIFICATE-----\n{LINE}\n-----END CERTIFICATE-----"
""")
RANDOM = "k3Jd82hFq0Zp91xM2q7bTt5vC4nR8sLw6yUe" * 3
TOKENS = [
    *(f"{prefix}{RANDOM[:36]}" for prefix in ("ghp_", "npm_", "glpat-", "sk_live_", "whsec_", "hf_", "sk-proj-")),
    *("AKIA" + RANDOM[:16].upper(), "AIza" + RANDOM[:35], "xoxb-" + "1234567890-" + RANDOM[:24]),
    *("github_pat_" + RANDOM[:82], f"eyJ{RANDOM[:30]}.eyJ{RANDOM[:30]}.{RANDOM[:43]}"),
]


@pytest.mark.parametrize("path", SAMPLES)
def test_secrets_go_and_all_else_stays(path):
    expected = re.sub("«.*?»", "<redacted>", SAMPLES[path])
    assert mask_secrets(path, re.sub("[«»]", "", SAMPLES[path])).split("\n") == expected.split("\n")
    assert mask_secrets(path, expected) == expected


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:5])
@pytest.mark.parametrize("path", ["a.py", "tests/a.go", "README.md"])
def test_a_providers_token_goes_wherever_it_stands(path, token):
    assert mask_secrets(path, f'é = call("x\\n{token}")  # {token}\n') == 'é = call("x\\n<redacted>")  # <redacted>\n'


def test_a_masked_script_still_parses(project):
    project.write("up.sh", 'export DB_PASSWORD=letmein\nmysql --password="letmein" "$TOKEN"\nstart() { :; }\n')
    shown = project.show("up.sh").markdown
    assert '1\texport DB_PASSWORD="<redacted>"\n2\tmysql --password="<redacted>" "$TOKEN"' in shown
    assert project.status().data["partly_parsed"] == []


@pytest.mark.parametrize(
    ("path", "start", "repeated"),
    [
        ("a.yml", "token: ", "x"),
        ("a.xml", "<password>", " "),
        ("a.xml", "<password>a", " "),
        ("a.sh", "", "token="),
        ("a.py", "password=", "${"),
        ("a.py", "password = ", "get"),
    ],
)
def test_a_long_run_does_not_hang_masking(path, start, repeated):
    """A pattern that went back over the run for each of its characters would take minutes or for ever."""
    text = f"{start}{repeated * (100_000 // len(repeated))}z\nb = 'ghp_{RANDOM[:36]}'\n"
    assert mask_secrets(path, text).endswith("\nb = '<redacted>'\n")


@pytest.mark.parametrize("seed", range(5))
def test_lines_never_move_whatever_the_text(seed):
    chance, pieces = random.Random(seed), re.findall(r"\w+|\W", re.sub("[«»]", "", "".join(SAMPLES.values())))
    for path in SAMPLES:
        text = "".join(piece for piece in pieces if chance.random() < 0.9)
        assert mask_secrets(path, text).count("\n") == text.count("\n")

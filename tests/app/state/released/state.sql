BEGIN TRANSACTION;
CREATE TABLE adr_drafts (
	project TEXT NOT NULL, 
	id TEXT NOT NULL, 
	title TEXT NOT NULL, 
	state TEXT NOT NULL, 
	context TEXT NOT NULL, 
	decision TEXT NOT NULL, 
	consequences TEXT NOT NULL, 
	linked_files TEXT NOT NULL, 
	supersedes TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	saved_at TEXT NOT NULL, 
	PRIMARY KEY (project, id)
);
INSERT INTO "adr_drafts" VALUES('','draft-8ad5d742','Keep prices in cents','waiting','Floats drift.','Use integers.','','["shop/money.py","shop/*.py"]','[]','ann','2026-12-29T22:48:15.994686+00:00');
INSERT INTO "adr_drafts" VALUES('','draft-9dc6970f','Use floats','dismissed','','','','[]','[]','','2026-12-29T22:48:16.068956+00:00');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE claims (
	project TEXT NOT NULL, 
	id TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	target TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	task TEXT NOT NULL, 
	ttl TEXT NOT NULL, 
	host TEXT NOT NULL, 
	worktree TEXT NOT NULL, 
	claimed_at TEXT NOT NULL, 
	expires_at TEXT NOT NULL, 
	PRIMARY KEY (project, id)
);
INSERT INTO "claims" VALUES('','da4c75cf7f463acc','ann','{"kind":"task","path":"t-bffac54a","name":""}','New rate','t-bffac54a','1800','{host}','{root}','2026-12-29T22:48:16.362308+00:00','2026-12-29T23:18:16.362308+00:00');
INSERT INTO "claims" VALUES('','6fb17c21c453208c','ann','{"kind":"symbol","path":"shop/tax.py","name":"vat"}','New rate','t-bffac54a','1800','{host}','{root}','2026-12-29T22:48:16.362308+00:00','2026-12-29T23:18:16.362308+00:00');
INSERT INTO "claims" VALUES('','5e97e96610724e8f','bob','{"kind":"file","path":"shop/cart.py","name":""}','Discounts','','1800','{host}','{root}','2026-12-29T22:48:16.404170+00:00','2026-12-29T23:18:16.404170+00:00');
CREATE TABLE episodes (
	project TEXT NOT NULL, 
	id TEXT NOT NULL, 
	content TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	tags TEXT NOT NULL, 
	anchors TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	saved_at TEXT NOT NULL, 
	PRIMARY KEY (project, id)
);
INSERT INTO "episodes" VALUES('','ec004429b2','Rounding twice cost a cent: é 字 ''"','failure','Round once','["money","tax"]','[{"path":"shop/tax.py","qualified_name":"vat","suffix":"","digest":"57672ac2fde8f389","sample":[295408424,3779109828],"file_sample":[295408424,1427675827,3742548645,3779109828,3951652706],"file_terms":["add","money","rate","standard","standardr","net","quantiz","tax","valu","vat","import","return","shop"],"lookalikes":[]}]','ann','2026-12-29T22:48:12.193181+00:00');
INSERT INTO "episodes" VALUES('','e6bbf42ba6','The tests need no network.','lesson','','[]','[{"path":"tests","qualified_name":"","suffix":"","digest":"","sample":[],"file_sample":[],"file_terms":[],"lookalikes":[]}]','','2026-12-29T22:48:15.784259+00:00');
INSERT INTO "episodes" VALUES('','1ed27780ec','Ask before renaming things.','decision','','[]','[]','','2026-12-29T22:48:15.840997+00:00');
CREATE TABLE phases (
	project TEXT NOT NULL, 
	worktree TEXT NOT NULL, 
	phase TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	saved_at TEXT NOT NULL, 
	PRIMARY KEY (project, worktree)
);
INSERT INTO "phases" VALUES('','','review','ann','2026-12-29T22:48:16.450501+00:00');
CREATE TABLE readings (
	project TEXT NOT NULL, 
	id TEXT NOT NULL, 
	track TEXT NOT NULL, 
	number TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	goal TEXT NOT NULL, 
	parent_goal TEXT NOT NULL, 
	progress TEXT NOT NULL, 
	distance TEXT NOT NULL, 
	displacement TEXT NOT NULL, 
	baseline TEXT NOT NULL, 
	home TEXT NOT NULL, 
	files TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	checkout TEXT NOT NULL, 
	saved_at TEXT NOT NULL, 
	PRIMARY KEY (project, id)
);
INSERT INTO "readings" VALUES('','4c9dc068005212bdbcfd-1','4c9dc068005212bdbcfd','1','grounded','round the tax once','','advancing','5.0','0.0','7da26df93205ba0212ccec7a29f6d7c8f4aeef53','["shop/tax.py","shop/money.py"]','[]','ann','{host}:{root}','2026-12-29T22:48:16.674529+00:00');
INSERT INTO "readings" VALUES('','4c9dc068005212bdbcfd-2','4c9dc068005212bdbcfd','2','advancing','round the tax once','','stuck','4.5','0.215','','[]','[]','ann','{host}:{root}','2026-12-29T22:48:16.826787+00:00');
CREATE TABLE tasks (
	project TEXT NOT NULL, 
	id TEXT NOT NULL, 
	title TEXT NOT NULL, 
	description TEXT NOT NULL, 
	priority TEXT NOT NULL, 
	status TEXT NOT NULL, 
	depends_on TEXT NOT NULL, 
	targets TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	saved_at TEXT NOT NULL, 
	PRIMARY KEY (project, id)
);
INSERT INTO "tasks" VALUES('','t-bffac54a','New rate','From January.','2','open','[]','[{"kind":"symbol","path":"shop/tax.py","name":"vat"}]','ann','2026-12-29T22:48:16.178656+00:00','2026-12-29T22:48:16.178656+00:00');
INSERT INTO "tasks" VALUES('','t-254e9703','Update the pages','','0','open','["t-bffac54a"]','[{"kind":"file","path":"shop/web.py","name":""},{"kind":"glob","path":"**/*.md","name":""}]','','2026-12-29T22:48:16.233520+00:00','2026-12-29T22:48:16.233520+00:00');
INSERT INTO "tasks" VALUES('','t-756c5101','Old work','','0','done','[]','[]','','2026-12-29T22:48:16.268737+00:00','2026-12-29T22:48:16.313786+00:00');
CREATE INDEX readings_by_track ON readings (project, track);
COMMIT;

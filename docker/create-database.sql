-- psql runs this once, when the database's volume is empty. The image's own role is a superuser, which Créneau refuses.
\getenv password DATABASE_PASSWORD
-- CREATEROLE is for the analyst, which gives each business a login of its own.
CREATE ROLE creneau LOGIN PASSWORD :'password' NOSUPERUSER NOBYPASSRLS CREATEROLE;
CREATE DATABASE creneau OWNER creneau;

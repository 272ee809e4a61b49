//! The parameters of a connection, gathered as libpq gathers them: from the URL, then a service
//! file, then the `PG*` variables. Errors quote none of them, as any may be part of a password.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;

pub(super) const MALFORMED: &str = "--state, with the PG* variables, is not a PostgreSQL address \
                                    such as postgres://user@host/database?sslmode=require";

/// Each of these has the variable `PG` and its name in capitals, without underscores.
const REGULAR: &str = "host hostaddr port user password passfile options channel_binding \
    sslmode requiressl sslnegotiation sslrootcert sslcert sslkey sslcertmode sslsni sslcrl sslcrldir \
    ssl_min_protocol_version ssl_max_protocol_version gssencmode requirepeer require_auth \
    target_session_attrs load_balance_hosts";
const IRREGULAR: [(&str, &str); 3] = [
    ("dbname", "PGDATABASE"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
];

pub(super) struct Parameters {
    pub values: BTreeMap<String, String>,
    pub home: PathBuf,
}

impl Parameters {
    pub fn gather(
        url: &str,
        home: PathBuf,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let mut all = Self { values: of_url(url).ok_or(MALFORMED)?, home };
        let has_roots = all.values.contains_key("sslrootcert");
        if let Some(service) = all.take("service").or_else(|| variable("PGSERVICE")) {
            let own = variable("PGSERVICEFILE");
            let own = own.map_or_else(|| all.home.join(".pg_service.conf"), PathBuf::from);
            let shared =
                variable("PGSYSCONFDIR").map(|it| PathBuf::from(it).join("pg_service.conf"));
            let mut files = [own].into_iter().chain(shared).flat_map(fs::read_to_string);
            let section = files.find_map(|text| section(&text, &service));
            for (name, value) in
                section.ok_or("the service of --state or PGSERVICE is in no service file")?
            {
                all.set_default(&name, value);
            }
        }
        let regular = (REGULAR.split_whitespace())
            .map(|name| (name, format!("PG{}", name.replace('_', "").to_uppercase())));
        for (name, key) in regular.chain(IRREGULAR.map(|(name, key)| (name, key.into()))) {
            all.set_default(name, variable(&key).unwrap_or_default());
        }
        if all.take("requiressl").is_some_and(|it| it == "1") || has_roots {
            all.set_default("sslmode", "require".into());
        }
        Ok(all)
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.values.remove(name)
    }

    /// Gives a parameter a value unless it has one.
    pub fn set_default(&mut self, name: &str, value: String) {
        if !value.is_empty() {
            self.values.entry(name.into()).or_insert(value);
        }
    }

    /// A file of libpq's in the user's home, if it is there.
    pub fn usual_file(&self, name: &str) -> Option<PathBuf> {
        Some(self.home.join(".postgresql").join(name)).filter(|file| file.exists())
    }

    /// The password in the first line of the password file that fits every host.
    pub fn stored_password(&mut self) -> Option<String> {
        let file = self.take("passfile").map_or_else(|| self.home.join(".pgpass"), PathBuf::from);
        let get = |name: &str| self.values.get(name).map(String::as_str);
        let user = get("user")?;
        let hosts =
            get("host")?.split(',').map(|it| if it.starts_with('/') { "localhost" } else { it });
        let ports = get("port").unwrap_or_default().split(',');
        let wanted: [Vec<&str>; 4] = [
            hosts.collect(),
            ports.map(|it| if it.is_empty() { "5432" } else { it }).collect(),
            vec![get("dbname").unwrap_or(user)],
            vec![user],
        ];
        let fits =
            |(field, all): (&String, &Vec<&str>)| field == "*" || all.iter().all(|it| it == field);
        let text = fs::read_to_string(file).ok()?;
        let mut lines = text.lines().map(fields).filter(|it| it.iter().zip(&wanted).all(fits));
        lines.find_map(|line| line.into_iter().nth(4))
    }
}

/// Not by the rules of other URLs: there may be several hosts, and `+` is no space.
fn of_url(url: &str) -> Option<BTreeMap<String, String>> {
    let (_, rest) = url.split_once("://")?;
    let is_login = |text: &str| !(text.contains('/') && text.contains('?'));
    let (login, rest) = rest.split_once('@').filter(|it| is_login(it.0)).unwrap_or(("", rest));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = (servers.split(','))
        .map(|it| it.rsplit_once(':').filter(|_| !it.ends_with(']')).unwrap_or((it, "")))
        .map(|(host, port)| (host.trim_matches(['[', ']']), port))
        .unzip();
    let (host, port) = (hosts.join(","), ports.join(","));
    let mut pairs = vec![("user", user), ("password", password), ("dbname", database)];
    pairs.extend([("host", &*host), ("port", &*port)]);
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        pairs.push(if pair == "ssl=true" { ("sslmode", "require") } else { pair.split_once('=')? });
    }
    let decode = |text| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
    let given = pairs.into_iter().filter(|(_, value)| !value.is_empty());
    given.map(|(name, value)| decode(name).zip(decode(value))).collect()
}

fn section(text: &str, service: &str) -> Option<Vec<(String, String)>> {
    let heading = format!("[{service}]");
    let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.find(|line| line.starts_with(&heading))?;
    let pairs = lines.take_while(|it| !it.starts_with('[')).filter_map(|it| it.split_once('='));
    Some(pairs.map(|(name, value)| (name.trim().into(), value.trim().into())).collect())
}

/// The fields of a line of the password file, in which a backslash escapes.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut letters) = (Vec::new(), String::new(), line.chars());
    while let Some(letter) = letters.next() {
        match letter {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(letters.next().unwrap_or(letter)),
            _ => field.push(letter),
        }
    }
    fields.push(field);
    fields
}

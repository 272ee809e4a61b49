//! The verdict on each kind of change. Names and severities are part of the interface.

use serde::{Serialize, Serializer};
use toolfold_runtime::surface::Effect;

/// How much a change matters, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// A call or a deployment that worked may now fail, or a pin or a hide no longer holds.
    Breaking,
    /// The same call may now do something else.
    Warning,
    Info,
}

/// When a change lets an agent do more than it could.
#[derive(Clone, Copy)]
enum Power {
    Never,
    /// For an operation that is not a read.
    Writes,
    Always,
}

macro_rules! rules {
    ($($rule:ident: $name:literal, $severity:ident, $power:ident;)*) => {
        /// A kind of change. `docs/changes.md` explains each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule { $($rule,)* }

        impl Rule {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            fn row(self) -> (&'static str, Severity, Power) {
                match self { $(Self::$rule => ($name, Severity::$severity, Power::$power),)* }
            }
        }
    };
}

rules! {
    ToolRemoved:           "tool-removed",            Breaking, Never;
    ToolRenamed:           "tool-renamed",            Breaking, Never;
    ToolAliased:           "tool-aliased",            Info,     Never;
    ToolAdded:             "tool-added",              Info,     Never;
    // The actions that it ran have changes of their own.
    BuiltinRemoved:        "builtin-removed",         Warning,  Never;
    // A host may stop asking before it runs the tool.
    AnnotationRelaxed:     "annotation-relaxed",      Warning,  Always;
    AnnotationTightened:   "annotation-tightened",    Warning,  Never;

    ActionRemoved:         "action-removed",          Breaking, Never;
    ActionRenamed:         "action-renamed",          Breaking, Never;
    ActionMoved:           "action-moved",            Breaking, Never;
    ActionAliased:         "action-aliased",          Info,     Never;
    ActionAdded:           "action-added",            Info,     Writes;
    AliasRemoved:          "alias-removed",           Breaking, Never;
    AliasAdded:            "alias-added",             Info,     Never;
    CaseChanged:           "case-changed",            Breaking, Never;

    OperationRemoved:      "operation-removed",       Breaking, Never;
    OperationAdded:        "operation-added",         Info,     Writes;
    OperationMoved:        "operation-moved",         Warning,  Never;
    DeprecationChanged:    "deprecation-changed",     Warning,  Never;
    EffectRaised:          "effect-raised",           Warning,  Always;
    // It gets past the policies and prompts that held it.
    EffectLowered:         "effect-lowered",          Warning,  Always;
    RequestChanged:        "request-changed",         Warning,  Never;
    RepeatsChanged:        "repeats-changed",         Warning,  Never;
    ResultChanged:         "result-changed",          Warning,  Never;

    ArgumentRemoved:       "argument-removed",        Breaking, Never;
    ArgumentRenamed:       "argument-renamed",        Breaking, Never;
    ArgumentRequired:      "argument-required",       Breaking, Never;
    ArgumentHidden:        "argument-hidden",         Breaking, Never;
    ArgumentAdded:         "argument-added",          Info,     Never;
    ArgumentOptional:      "argument-optional",       Info,     Never;
    ArgumentMoved:         "argument-moved",          Info,     Never;
    ArgumentRevealed:      "argument-revealed",       Breaking, Always;
    PinAdded:              "pin-added",               Breaking, Never;
    PinChanged:            "pin-changed",             Warning,  Always;
    PinLifted:             "pin-lifted",              Breaking, Always;
    DefaultChanged:        "default-changed",         Warning,  Never;
    EnumNarrowed:          "enum-narrowed",           Breaking, Never;
    EnumWidened:           "enum-widened",            Info,     Writes;
    // A list of values is often a fence that the map put up.
    EnumLifted:            "enum-lifted",             Warning,  Always;
    TypeNarrowed:          "type-narrowed",           Breaking, Never;
    TypeWidened:           "type-widened",            Info,     Never;
    ConstraintTightened:   "constraint-tightened",    Breaking, Never;
    ConstraintLoosened:    "constraint-loosened",     Info,     Never;
    // Whether it now accepts more or less cannot be told.
    ConstraintChanged:     "constraint-changed",      Warning,  Never;

    CredentialRequired:    "credential-required",     Breaking, Never;
    CredentialChanged:     "credential-changed",      Breaking, Never;
    CredentialRemoved:     "credential-removed",      Warning,  Never;
    CredentialAdded:       "credential-added",        Info,     Never;
    SecurityChanged:       "security-changed",        Info,     Never;
    ServerChanged:         "server-changed",          Warning,  Never;

    DescriptionChanged:    "description-changed",     Info,     Never;
    DiscoveryChanged:      "discovery-changed",       Info,     Never;
    ListingChanged:        "listing-changed",         Info,     Never;
    TokensChanged:         "tokens-changed",          Info,     Never;
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.row().0
    }

    pub fn severity(self) -> Severity {
        self.row().1
    }

    /// Whether the change gives an agent power, on an operation of this effect.
    pub fn gains_power(self, effect: Option<Effect>) -> bool {
        match self.row().2 {
            Power::Never => false,
            Power::Writes => effect > Some(Effect::Read),
            Power::Always => true,
        }
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

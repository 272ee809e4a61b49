//! The verdict on each kind of change. Names and severities are part of the interface.

use serde::Serialize;
use strum::IntoStaticStr;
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
    ($($rule:ident: $severity:ident, $power:ident;)*) => {
        /// A kind of change. `docs/changes.md` lists each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr)]
        #[serde(into = "&str")]
        #[strum(serialize_all = "kebab-case")]
        pub enum Rule { $($rule,)* }

        impl Rule {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            fn row(self) -> (Severity, Power) {
                match self { $(Self::$rule => (Severity::$severity, Power::$power),)* }
            }
        }
    };
}

rules! {
    ToolRemoved:          Breaking, Never;
    ToolRenamed:          Breaking, Never;
    ToolAliased:          Info,     Never;
    ToolAdded:            Info,     Never;
    // The actions that it ran have changes of their own.
    BuiltinRemoved:       Warning,  Never;
    // A host may stop asking before it runs the tool.
    AnnotationRelaxed:    Warning,  Always;
    AnnotationTightened:  Warning,  Never;

    ActionRemoved:        Breaking, Never;
    ActionRenamed:        Breaking, Never;
    ActionMoved:          Breaking, Never;
    ActionAliased:        Info,     Never;
    ActionAdded:          Info,     Writes;
    AliasRemoved:         Breaking, Never;
    AliasAdded:           Info,     Never;
    CaseChanged:          Breaking, Never;

    OperationRemoved:     Breaking, Never;
    OperationAdded:       Info,     Writes;
    OperationMoved:       Warning,  Never;
    DeprecationChanged:   Warning,  Never;
    EffectRaised:         Warning,  Always;
    // It gets past the policies and prompts that held it.
    EffectLowered:        Warning,  Always;
    RequestChanged:       Warning,  Never;
    RepeatsChanged:       Warning,  Never;
    // A call that leaves a field out now wipes it.
    MergeRemoved:         Breaking, Never;
    // The same value now reaches the API, or the model, as other bytes.
    EncodingChanged:      Breaking, Never;
    LookupRemoved:        Breaking, Never;
    ReadChanged:          Warning,  Never;
    ResultChanged:        Warning,  Never;
    StepsChanged:         Warning,  Writes;

    NamedFieldRemoved:    Breaking, Never;
    ReplyFieldRemoved:    Warning,  Never;
    ReplyFieldAdded:      Info,     Never;
    ReplyTypeChanged:     Warning,  Never;

    ArgumentRemoved:      Breaking, Never;
    ArgumentRenamed:      Breaking, Never;
    ArgumentRequired:     Breaking, Never;
    ArgumentHidden:       Breaking, Never;
    ArgumentAdded:        Info,     Never;
    ArgumentOptional:     Info,     Never;
    ArgumentMoved:        Info,     Never;
    ArgumentRevealed:     Breaking, Always;
    PinAdded:             Breaking, Never;
    PinChanged:           Warning,  Always;
    PinLifted:            Breaking, Always;
    DefaultChanged:       Warning,  Never;
    EnumNarrowed:         Breaking, Never;
    EnumWidened:          Info,     Writes;
    // A list of values is often a limit that the map set.
    EnumLifted:           Warning,  Always;
    TypeNarrowed:         Breaking, Never;
    TypeWidened:          Info,     Never;
    ConstraintTightened:  Breaking, Never;
    ConstraintLoosened:   Info,     Never;
    // Whether it now accepts more or less cannot be told.
    ConstraintChanged:    Warning,  Never;

    CredentialRequired:   Breaking, Never;
    CredentialChanged:    Breaking, Never;
    CredentialRemoved:    Warning,  Never;
    CredentialAdded:      Info,     Never;
    SecurityChanged:      Info,     Never;
    ServerChanged:        Warning,  Never;

    DescriptionChanged:   Info,     Never;
    DiscoveryChanged:     Info,     Never;
    ListingChanged:       Info,     Never;
    TokensChanged:        Info,     Never;
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn severity(self) -> Severity {
        self.row().0
    }

    /// Whether the change gives an agent power, on an operation of this effect.
    pub fn gains_power(self, effect: Option<Effect>) -> bool {
        match self.row().1 {
            Power::Never => false,
            Power::Writes => effect > Some(Effect::Read),
            Power::Always => true,
        }
    }
}

//! `#[cfg]` on parameters, which an attribute macro sees before the compiler has applied it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Attribute, FnArg, Item, Signature};

use super::root;

/// Runs the attribute macro called `name`, once no parameter in `input` has a `#[cfg]`.
///
/// Until then it writes the item twice, with the first such parameter and without it, each under that condition and
/// under the macro again. The compiler keeps one, so no macro has to carry conditions into its lists of types.
pub fn resolve_parameter_cfgs(
    name: &str,
    options: TokenStream,
    input: TokenStream,
    expand: impl FnOnce(TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    let resolved = |holds| {
        let (mut item, mut first) =
            (syn::parse2::<Item>(input.clone()).ok()?, FirstCondition { holds, condition: None });
        first.visit_item_mut(&mut item);
        Some((first.condition?, item))
    };
    let Some((condition, with)) = resolved(true) else { return expand(options, input) };
    let without = resolved(false).map(|(_, item)| item);
    let (root, name) = (root(), Ident::new(name, Span::call_site()));
    quote! {
        #[cfg(#condition)] #[#root::#name(#options)] #with
        #[cfg(not(#condition))] #[#root::#name(#options)] #without
    }
}

/// Takes the first condition off its parameter, and the parameter with it unless the condition `holds`.
struct FirstCondition {
    holds: bool,
    condition: Option<TokenStream>,
}

impl VisitMut for FirstCondition {
    fn visit_signature_mut(&mut self, signature: &mut Signature) {
        let inputs = std::mem::take(&mut signature.inputs).into_iter();
        signature.inputs = inputs.filter_map(|input| self.resolve(input)).collect();
    }

    fn visit_block_mut(&mut self, _: &mut syn::Block) {}
}

impl FirstCondition {
    fn resolve(&mut self, mut input: FnArg) -> Option<FnArg> {
        let (FnArg::Typed(typed), None) = (&mut input, &self.condition) else { return Some(input) };
        let is_cfg = |attribute: &Attribute| attribute.path().is_ident("cfg") && attribute.meta.require_list().is_ok();
        let Some(index) = typed.attrs.iter().position(is_cfg) else { return Some(input) };
        self.condition = typed.attrs.remove(index).parse_args().ok();
        self.holds.then_some(input)
    }
}

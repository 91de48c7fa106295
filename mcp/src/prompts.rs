//! Recipes that a person picks from their editor's menu.

use rmcp::{
    ErrorData,
    model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role},
};

struct Recipe {
    name: &'static str,
    description: &'static str,
    /// Name, description, and whether it is required.
    arguments: &'static [(&'static str, &'static str, bool)],
    steps: &'static str,
}

const RECIPES: [Recipe; 3] = [
    Recipe {
        name: "debug_webhook_delivery",
        description: "Find out why a webhook does not arrive, or why its handler refuses it",
        arguments: &[
            ("provider", "Who sends it, such as stripe", false),
            ("endpointSlug", "The endpoint that should receive it", false),
            ("targetUrl", "The URL of the handler", false),
        ],
        steps: "Find out why my webhook is failing.\n\n\
            1. Check the endpoint with get_endpoint (or find it with list_endpoints), and see \
            what has arrived with list_requests.\n\
            2. Reproduce the delivery: send_webhook to the endpoint, and replay_request or \
            send_to to my handler.\n\
            3. Check the signature with verify_signature.\n\
            4. Name the most likely cause, the evidence for it, and the fix.",
    },
    Recipe {
        name: "setup_provider_testing",
        description: "Set up an endpoint and send it a provider's signed sample",
        arguments: &[
            ("provider", "The provider to imitate, such as github", true),
            ("targetUrl", "The URL of a handler that should get the sample too", false),
        ],
        steps: "Set me up to test a provider's webhooks.\n\n\
            1. See its samples with list_provider_templates.\n\
            2. Make an endpoint with create_endpoint.\n\
            3. Show me what will be sent with preview_webhook, using a test secret.\n\
            4. Send it with send_webhook, and to my handler with send_to if I gave one.\n\
            5. Read it with wait_for_request, and check it with verify_signature.",
    },
    Recipe {
        name: "compare_webhook_attempts",
        description: "Explain what changed between two captures",
        arguments: &[
            ("endpointSlug", "The endpoint that has both", false),
            ("leftRequestId", "The earlier capture", false),
            ("rightRequestId", "The later capture", false),
        ],
        steps: "Tell me what changed between two deliveries.\n\n\
            1. Unless I name both, pick two with list_requests.\n\
            2. Call compare_requests, ignoring headers that always change, such as signatures.\n\
            3. Explain the differences that matter to a handler.",
    },
];

pub(crate) fn list() -> Vec<Prompt> {
    let describe = |recipe: &Recipe| {
        let arguments = recipe.arguments.iter().map(|&(name, description, required)| {
            PromptArgument::new(name).with_description(description).with_required(required)
        });
        Prompt::new(recipe.name, Some(recipe.description), Some(arguments.collect()))
    };
    RECIPES.iter().map(describe).collect()
}

pub(crate) fn get(name: &str, given: &JsonObject) -> Result<GetPromptResult, ErrorData> {
    let refuse = |message: String| ErrorData::invalid_params(message, None);
    let recipe = RECIPES.iter().find(|recipe| recipe.name == name);
    let recipe = recipe.ok_or_else(|| refuse(format!("Unknown prompt: {name}")))?;
    let mut text = format!("{}\n", recipe.steps);
    for &(argument, _, required) in recipe.arguments {
        match given.get(argument).filter(|value| !value.is_null() && *value != "") {
            Some(value) => text += &format!("\n{argument}: {value}"),
            None if required => return Err(refuse(format!("{name} needs {argument}"))),
            None => {}
        }
    }
    let message = PromptMessage::new_text(Role::User, text.trim_end());
    Ok(GetPromptResult::new(vec![message]).with_description(recipe.description))
}

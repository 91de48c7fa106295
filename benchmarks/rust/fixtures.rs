//! The captures that every language's suite reads.

use anyhow::Result;
use serde_json::{Value, json};
use webhooks_cc::{SendOptions, WebhooksCC};

use crate::email::Mailer;

const PRODUCTS: [&str; 5] =
    ["Espresso cup", "Crème brûlée torch", "12\" pizza stone", "Tea towel, blue/white", "Whisk"];

/// An order of at least `size` bytes. Two orders differ in their id and in a few quantities.
pub fn order(id: usize, size: usize) -> Value {
    let (mut random, mut items, mut length) = (fastrand::Rng::with_seed(1), Vec::new(), 50);
    while length < size {
        let item = json!({
            "sku": format!("A-{}", random.u32(1000..10_000)),
            "name": random.choice(PRODUCTS),
            "quantity": if items.len() % 50 == 0 { id } else { 1 },
            "price": f64::from(random.u32(100..10_000)) / 100.0,
            "gift": random.bool(),
        });
        length += item.to_string().len() + 1;
        items.push(item);
    }
    json!({ "id": format!("order_{id}"), "type": "order.paid", "items": items })
}

/// Makes an endpoint that has captured `count` orders, and returns its slug.
pub async fn endpoint_with(client: &WebhooksCC, count: usize, size: usize) -> Result<String> {
    let slug = client.endpoints().create(Default::default()).await?.slug;
    let url = client.endpoints().capture_url(&slug).await? + "/orders";
    for id in 0..count {
        let options = SendOptions { body: Some(order(id, size).into()), ..Default::default() };
        client.send_to(&url, &options).await?;
    }
    Ok(slug)
}

/// Fills the server that the environment names, and prints the variables that say where.
pub async fn store() -> Result<()> {
    let client = WebhooksCC::with_options(Default::default())?;
    println!("BENCH_SMALL={}", endpoint_with(&client, 1000, 1 << 10).await?);
    println!("BENCH_LARGE={}", endpoint_with(&client, 10, 100 << 10).await?);

    let inbox = client.endpoints().create(Default::default()).await?;
    let mut mailer = Mailer::open(std::env::var("BENCH_SMTP_PORT")?.parse()?).await?;
    mailer.begin(&client.emails().address_of(&inbox, None)?).await?;
    mailer.end().await?;
    println!("BENCH_MAIL={}", client.emails().wait_for(&inbox.slug, Default::default()).await?.id);
    Ok(())
}

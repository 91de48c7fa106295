use serde_json::json;

use super::{Team, TeamInvite, TeamMembers};
use crate::{
    Error, ErrorKind, Result, WebhooksCC,
    transport::{Call, path_segment},
};

/// The account's teams.
#[derive(Debug, Clone, Copy)]
pub struct Teams<'a>(&'a WebhooksCC);

/// The invitations that the account has received.
#[derive(Debug, Clone, Copy)]
pub struct Invites<'a>(&'a WebhooksCC);

impl WebhooksCC {
    /// The account's teams.
    pub fn teams(&self) -> Teams<'_> {
        Teams(self)
    }
}

impl<'a> Teams<'a> {
    /// The teams that the account owns or belongs to.
    pub async fn list(self) -> Result<Vec<Team>> {
        self.0.api.json(Call::get("/api/teams")).await
    }

    /// The team with this id, or else with this name in any case.
    pub async fn find(self, id_or_name: &str) -> Result<Team> {
        let (mut teams, wanted) = (self.list().await?, id_or_name.trim());
        if let Some(index) = teams.iter().position(|team| team.id == wanted) {
            return Ok(teams.swap_remove(index));
        }
        teams.retain(|team| team.name.trim().to_lowercase() == wanted.to_lowercase());
        match teams.len() {
            1 => Ok(teams.swap_remove(0)),
            0 => Err(Error::new(ErrorKind::NotFound, format!("Team not found: {wanted:?}"))
                .with_status(404)
                .with_hint("List the teams to see their names and ids")),
            _ => {
                let ids: Vec<_> = teams.into_iter().map(|team| team.id).collect();
                Err(Error::invalid_input(format!("Several teams are named {wanted:?}"))
                    .with_hint(format!("Give one of their ids: {}", ids.join(", "))))
            }
        }
    }

    /// A team's members and open invitations.
    pub async fn members(self, team_id: &str) -> Result<TeamMembers> {
        self.0.api.json(Call::get(team_path(team_id, "members")?)).await
    }

    /// Lets a team see and change one of the account's endpoints.
    pub async fn share(self, team_id: &str, slug: &str) -> Result<()> {
        let call = Call::post(team_path(team_id, "endpoints")?);
        let endpoint = self.0.endpoints().get(slug).await?;
        self.0.api.run(call.json(&json!({ "endpointId": endpoint.id }))).await
    }

    /// Takes an endpoint back from a team.
    pub async fn unshare(self, team_id: &str, slug: &str) -> Result<()> {
        let shares = team_path(team_id, "endpoints")?;
        let endpoint = self.0.endpoints().get(slug).await?;
        let id = path_segment("endpoint id", &endpoint.id)?;
        self.0.api.run(Call::delete(format!("{shares}/{id}"))).await
    }

    /// Invites a person to a team.
    pub async fn invite(self, team_id: &str, email: &str) -> Result<TeamInvite> {
        let call = Call::post(team_path(team_id, "invite")?);
        self.0.api.json(call.json(&json!({ "email": email.trim() }))).await
    }

    /// The invitations that the account has received.
    pub fn invites(self) -> Invites<'a> {
        Invites(self.0)
    }
}

impl Invites<'_> {
    /// The invitations not yet answered.
    pub async fn list(self) -> Result<Vec<TeamInvite>> {
        self.0.api.json(Call::get("/api/invites")).await
    }

    /// Joins the team.
    pub async fn accept(self, id: &str) -> Result<()> {
        self.answer(id, "accept").await
    }

    /// Turns the invitation down.
    pub async fn decline(self, id: &str) -> Result<()> {
        self.answer(id, "decline").await
    }

    async fn answer(self, id: &str, answer: &str) -> Result<()> {
        let id = path_segment("invitation id", id)?;
        self.0.api.run(Call::post(format!("/api/invites/{id}/{answer}"))).await
    }
}

fn team_path(team_id: &str, part: &str) -> Result<String> {
    Ok(format!("/api/teams/{}/{part}", path_segment("team id", team_id)?))
}

//! `whk teams`. A team is named by its id, or by its name in any case.

use clap::{Args, Subcommand};
use serde_json::json;
use webhooks_cc::teams::{TeamMembers, Teams};

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Output, bold, dim, plain, table};

#[derive(Subcommand)]
pub enum Command {
    /// List the account's teams
    List,
    /// List a team's members and open invitations
    Members { team: String },
    /// Invite a person to a team
    Invite { team: String, email: String },
    /// List the invitations that the account has received
    Invites,
    /// Accept an invitation
    Accept { id: String },
    /// Decline an invitation
    Decline { id: String },
    /// Let a team see and change an endpoint
    Share(Share),
    /// Take an endpoint back from a team
    Unshare(Share),
}

#[derive(Args)]
pub struct Share {
    slug: String,
    /// The team's id or name
    #[arg(long)]
    team: String,
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        let (client, output) = (context.account()?, context.output);
        let teams = client.teams();
        match self {
            Self::List => {
                let teams = teams.list().await?;
                let rows = teams.iter().map(|team| {
                    let role = if team.suspended { dim("suspended") } else { plain(&team.role) };
                    [bold(&team.name), role, plain(team.member_count), plain(&team.id)]
                });
                output
                    .result(&teams, || table(["NAME", "ROLE", "MEMBERS", "ID"], rows, "No teams."))
            }
            Self::Members { team } => {
                let people = teams.members(&teams.find(&team).await?.id).await?;
                let TeamMembers { members, pending_invites } = &people;
                let joined =
                    members.iter().map(|member| [plain(&member.email), plain(&member.role)]);
                let asked =
                    pending_invites.iter().map(|it| [plain(&it.invited_email), dim("invited")]);
                output.result(&people, || {
                    table(["EMAIL", "ROLE"], joined.chain(asked), "No members.")
                })
            }
            Self::Invite { team, email } => {
                let invite = teams.invite(&teams.find(&team).await?.id, &email).await?;
                invite.warning.iter().for_each(|warning| output.note(plain(warning)));
                let (email, team) = (plain(&invite.invited_email), plain(&invite.team_name));
                output.result(&invite, || format!("Invited {email} to {team}."))
            }
            Self::Invites => {
                let invites = teams.invites().list().await?;
                let rows = invites.iter().map(|invite| {
                    [plain(&invite.id), bold(&invite.team_name), plain(&invite.inviter_email)]
                });
                output.result(&invites, || table(["ID", "TEAM", "FROM"], rows, "No invitations."))
            }
            Self::Accept { id } => {
                teams.invites().accept(&id).await?;
                output.result(&json!({"accepted": true, "inviteId": id}), || "Accepted.".into())
            }
            Self::Decline { id } => {
                teams.invites().decline(&id).await?;
                output.result(&json!({"declined": true, "inviteId": id}), || "Declined.".into())
            }
            Self::Share(share) => share.set(true, teams, output).await,
            Self::Unshare(share) => share.set(false, teams, output).await,
        }
    }
}

impl Share {
    async fn set(self, shared: bool, teams: Teams<'_>, output: Output) -> Outcome {
        let (slug, team) = (self.slug, teams.find(&self.team).await?);
        let state = if shared {
            teams.share(&team.id, &slug).await.map(|()| "now")
        } else {
            teams.unshare(&team.id, &slug).await.map(|()| "no longer")
        }?;
        let report =
            json!({"shared": shared, "slug": slug, "teamId": team.id, "teamName": team.name});
        output.result(&report, || format!("{slug} is {state} shared with {}.", plain(&team.name)))
    }
}

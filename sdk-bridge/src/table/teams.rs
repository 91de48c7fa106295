//! Teams and their invitations.

use webhooks_cc::{
    WebhooksCC,
    teams::{Team, TeamInvite, TeamMembers},
};

use crate::{Handle, row::table};

table! {
    operations {
        /// Lists the teams that the account owns or belongs to.
        async fn "WebhooksCC.teams.list"(this: Handle<WebhooksCC>) -> Vec<Team> {
            this.teams().list().await
        }

        /// Lists a team's members and open invitations.
        async fn "WebhooksCC.teams.members"(this: Handle<WebhooksCC>, team_id: String) -> TeamMembers {
            this.teams().members(&team_id).await
        }

        /// Lets a team see and change one of the account's endpoints.
        async fn "WebhooksCC.teams.share"(
            this: Handle<WebhooksCC>,
            team_id: String,
            slug: String,
        ) -> () {
            this.teams().share(&team_id, &slug).await
        }

        /// Takes an endpoint back from a team.
        async fn "WebhooksCC.teams.unshare"(
            this: Handle<WebhooksCC>,
            team_id: String,
            slug: String,
        ) -> () {
            this.teams().unshare(&team_id, &slug).await
        }

        /// Invites a person to a team.
        async fn "WebhooksCC.teams.invite"(
            this: Handle<WebhooksCC>,
            team_id: String,
            email: String,
        ) -> TeamInvite {
            this.teams().invite(&team_id, &email).await
        }

        /// Lists the invitations that the account has not answered.
        async fn "WebhooksCC.teams.invites.list"(this: Handle<WebhooksCC>) -> Vec<TeamInvite> {
            this.teams().invites().list().await
        }

        /// Joins the team.
        async fn "WebhooksCC.teams.invites.accept"(this: Handle<WebhooksCC>, invite_id: String) -> () {
            this.teams().invites().accept(&invite_id).await
        }

        /// Turns the invitation down.
        async fn "WebhooksCC.teams.invites.decline"(this: Handle<WebhooksCC>, invite_id: String) -> () {
            this.teams().invites().decline(&invite_id).await
        }
    }
}

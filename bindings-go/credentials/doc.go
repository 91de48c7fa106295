// Package credentials reads and writes the file in which every webhooks.cc tool of one user keeps
// its registrations. Clients use the file by themselves; this is for tools that inspect it.
package credentials

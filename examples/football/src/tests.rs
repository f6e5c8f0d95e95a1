use graftwork::net::{Lab, Link, Player};
use graftwork::prelude::*;
use graftwork::render::{Hud, Key, Keyboard};

use crate::players::Footballer;

#[test]
fn a_player_takes_the_boots_and_dashes_the_ball_in_and_her_opponent_is_told() -> graftwork::Result<()> {
    let mut lab = Lab::new(&crate::game()?, Link::default().rtt_ms(150).loss_percent(5.0))?;
    let ada = lab.join("Ada")?;
    let bob = lab.join("Bob")?;
    // Ada stands on the boots, and then behind the ball. Bob keeps out of the way.
    for (x, z) in [(0.0, 9.0), (-4.0, 0.0)] {
        lab.run(60)?;
        for (player, transform) in lab.server_mut().world_mut().query::<(&Player, &mut Transform)>() {
            transform.position = if player.name() == "Ada" { Vec3::new(x, 1.0, z) } else { Vec3::new(8.0, 1.0, -6.0) };
        }
    }
    lab.run(60)?;
    let keys = lab.client_mut(ada).world_mut().resource_mut::<Keyboard>()?;
    [Key::D, Key::Space].into_iter().for_each(|key| keys.press(key));
    lab.run(120)?;

    lab.client_mut(bob).draw(1.0)?;
    let world = lab.client(bob).world();
    assert!(world.resource::<Hud>()?.lines().iter().any(|line| line.text() == "Red scores!"));
    assert!(world.view::<&Footballer>().iter().any(|ada| (ada.speed, ada.dashes) == (10.0, 2)));
    Ok(())
}

#[test]
fn a_fifth_player_is_refused() -> graftwork::Result<()> {
    let mut lab = Lab::new(&crate::game()?, Link::default())?;
    lab.join_bots(4)?;
    let refusal = lab.join("Eve").unwrap_err().to_string();
    assert!(refusal.ends_with("the server is full (its limit is 4)"), "{refusal}");
    Ok(())
}

use graftwork::net::{Lab, Link};
use graftwork::prelude::*;
use graftwork::render::{Hud, Key, Keyboard};

use crate::players::Footballer;

#[test]
fn a_player_takes_the_boots_and_dashes_the_ball_in_and_her_opponent_is_told() -> graftwork::Result<()> {
    let mut lab = Lab::new(&crate::game()?, Link::default().rtt_ms(150).loss_percent(5.0))?;
    let ada = lab.join("Ada")?;
    for place in [Vec3::new(0.0, 1.0, 9.0), Vec3::new(-4.0, 1.0, 0.0)] {
        lab.run(90)?;
        lab.server_mut().world_mut().query::<(&Footballer, &mut Transform)>().for_each(|(_, it)| it.position = place);
    }
    let bob = lab.join("Bob")?;
    lab.run(60)?;
    // Bob stands clear of the shot.
    for (_, transform) in lab
        .server_mut()
        .world_mut()
        .query::<(&Footballer, &mut Transform)>()
        .into_iter()
        .filter(|(_, it)| it.position.x > 0.0)
    {
        transform.position.z = -5.0;
    }
    let keys = lab.client_mut(ada).world_mut().resource_mut::<Keyboard>()?;
    [Key::D, Key::Space].into_iter().for_each(|key| keys.press(key));
    lab.run(110)?;

    lab.client_mut(bob).draw(1.0)?;
    let world = lab.client(bob).world();
    assert!(world.resource::<Hud>()?.lines().iter().any(|line| line.text() == "Red scores!"));
    assert!(world.view::<&Footballer>().iter().any(|ada| (ada.speed, ada.dashes) == (10.0, 2)));
    Ok(())
}
